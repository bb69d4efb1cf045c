openapi: 3.0.3
info: { title: Lending library, version: "1" }
paths:
  /v1/books:
    get:
      operationId: listBooks
      responses:
        "200":
          description: All the books
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Book" } }
  /v1/books/{bookId}:
    parameters:
      - { name: bookId, in: path, required: true, schema: { type: string }, example: BK-1 }
    get:
      operationId: getBook
      responses:
        "200":
          description: The book
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Book" }
        "404": { description: No such book }
  /v1/members/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    get:
      operationId: getMember
      responses:
        "200":
          description: The member
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Member" }
        "404": { description: No such member }
  /v1/members/{id}/suspend:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    post:
      operationId: suspendMember
      responses:
        "204": { description: Suspended }
components:
  schemas:
    Book:
      type: object
      properties:
        id: { type: string }
        title: { type: string }
        author:
          type: object
          properties:
            name: { type: string }
            country: { type: string }
        pageCount: { type: integer, description: 页数 }
        weight: { type: number, description: Weight in grams }
        format: { type: string, enum: [hardcover, paperback, large_print] }
        available: { type: boolean }
        tags: { type: array, items: { type: string } }
        dueDate: { type: string, nullable: true, description: 应还日期 }
    Member:
      type: object
      properties:
        id: { type: integer }
        name: { type: string }
        email: { type: string }
        state: { type: string, enum: [active, suspended] }
        tier: { type: integer, description: "会员等级：1-普通，2-金卡" }
        finesOwed: { type: number, description: Unpaid fines }
        loans:
          type: array
          items:
            type: object
            properties:
              bookId: { type: string }
              renewals: { type: integer }
