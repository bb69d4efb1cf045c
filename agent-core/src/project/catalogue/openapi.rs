//! Reads the operations of a Swagger 2.0 or OpenAPI 3 document. Real specs are untidy, so what makes no sense is
//! noted as unused, not refused.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::document::Document;
use super::keywords::{flag, list, members, string};
use super::media::{FORM, JSON, MULTIPART, may_be_json, preference};
use super::mount::Mount;
use super::operation::is_fit_id;
use super::unused::{self, Unused};
use super::uploads;
use super::{Operation, Parameter, Place, RequestBody, Response, Style};

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
const LONGEST_STEM: usize = 58;

pub(super) fn operations(document: &Document, mount: &Mount<'_>, prefix: &str) -> Vec<Operation> {
    let mut operations = Vec::new();
    for (path, written) in members(&document.root, "paths").filter(|(path, _)| !path.starts_with("x-")) {
        let item = document.follow(written).unwrap_or(written);
        let usual = item.as_object().into_iter().flatten().filter(|(key, _)| METHODS.contains(&&*key.to_lowercase()));
        for (method, source) in usual.chain(members(item, "additionalOperations")) {
            if let Some(source) = document.follow(source).filter(|source| source.is_object()) {
                operations.extend(Reader { document, mount, item, source }.operation(method, prefix, path));
            }
        }
    }
    make_ids_unique(&mut operations);
    operations
}

struct Reader<'a> {
    document: &'a Document,
    mount: &'a Mount<'a>,
    item: &'a Value,
    source: &'a Value,
}

impl<'a> Reader<'a> {
    /// `None` for a method that could not be sent, such as one with a space in it.
    fn operation(&self, method: &str, prefix: &str, path: &str) -> Option<Operation> {
        // `/a#variant` and `/a?variant` are ways round the rule of one operation for each method and path.
        let path = path.split(['#', '?']).next().unwrap_or_default().trim().trim_start_matches('/');
        let written = self.written_parameters();
        let text = |key| Some(string(self.source, key)).filter(|own| !own.is_empty()).unwrap_or(string(self.item, key));
        let security = self.source.get("security").or(self.document.root.get("security")).and_then(Value::as_array);
        let served = if list(self.source, "servers").next().is_some() { self.source } else { self.item };
        let (own_prefix, unfollowed) = self.mount.own_prefix(&self.document.root, served, &format!("/{path}"));
        let mut unused = unused::of_operation(self.document, self.source, &written);
        unused.extend(unfollowed.map(|why| Unused::new("servers", why, "")));
        let mut operation = Operation {
            id: id(&string(self.source, "operationId"), method, path),
            method: method.to_uppercase().parse().ok()?,
            path: format!("{}/{}", own_prefix.as_deref().unwrap_or(prefix), with_marks(path, &written)),
            summary: text("summary"),
            description: text("description"),
            tags: list(self.source, "tags").filter_map(Value::as_str).map(str::to_owned).collect(),
            deprecated: flag(self.source, "deprecated"),
            parameters: written.iter().filter_map(|parameter| self.parameter(parameter)).collect(),
            body: self.request_body().or_else(|| self.swagger_body(&written)).or_else(|| self.swagger_form(&written)),
            responses: members(self.source, "responses").filter_map(|(key, value)| self.response(key, value)).collect(),
            secured: security.is_some_and(|ways| !ways.is_empty() && ways.iter().all(|way| *way != json!({}))),
            always: Vec::new(),
            service: None,
            own_prefix,
            unused,
        };
        operation.settle_path_parameters();
        Some(operation)
    }

    /// The operation's own, after those of its path that it does not replace.
    fn written_parameters(&self) -> Vec<&'a Value> {
        let of = |owner| list(owner, "parameters").filter_map(|parameter| self.document.follow(parameter));
        let own: Vec<&Value> = of(self.source).collect();
        let replaced = |shared: &Value| own.iter().any(|p| ["name", "in"].iter().all(|k| p.get(k) == shared.get(k)));
        of(self.item).filter(|shared| !replaced(shared)).chain(own.iter().copied()).collect()
    }

    fn parameter(&self, source: &Value) -> Option<Parameter> {
        let place = match source.get("in")?.as_str()? {
            "path" => Place::Path,
            "query" => Place::Query,
            "header" => Place::Header,
            "cookie" => Place::Cookie,
            _ => return None,
        };
        let described = members(source, "content").next().map_or(source, |(_, media)| media);
        let schema = described.get("schema").cloned().unwrap_or_else(|| inline_schema(source));
        Some(Parameter {
            name: source.get("name")?.as_str()?.to_owned(),
            place,
            required: place == Place::Path || flag(source, "required"),
            description: string(source, "description"),
            schema,
            example: self.example(described).or_else(|| self.example(source)),
            style: Style::stated(source).unwrap_or_else(|| Style::usual(place)),
        })
    }

    fn example(&self, source: &Value) -> Option<Value> {
        let named = || {
            let example = self.document.follow(members(source, "examples").next()?.1)?;
            example.get("value").or(example.get("dataValue"))
        };
        let example = source.get("example").or(source.get("x-example")).or_else(named);
        example.filter(|example| !example.is_null() && *example != "").cloned()
    }

    fn request_body(&self) -> Option<RequestBody> {
        let body = self.document.follow(self.source.get("requestBody")?)?;
        let (content_type, media) = members(body, "content").min_by_key(|(name, _)| preference(name))?;
        let media = self.document.follow(media)?;
        let styles = members(media, "encoding").filter_map(|(name, one)| Some((name.clone(), Style::stated(one)?)));
        let mut read = RequestBody {
            content_type: if content_type.contains('*') { JSON } else { content_type }.to_owned(),
            required: flag(body, "required"),
            schema: media.get("schema").cloned().unwrap_or_else(|| json!({})),
            example: self.example(media),
            styles: styles.collect(),
            ..RequestBody::default()
        };
        if content_type.starts_with(MULTIPART) {
            uploads::describe_parts(self.document, media, &mut read);
        }
        Some(read)
    }

    fn media_types(&self, key: &str) -> Vec<&'a str> {
        let owner = if self.source.get(key).is_some() { self.source } else { &self.document.root };
        list(owner, key).filter_map(Value::as_str).collect()
    }

    fn swagger_body(&self, parameters: &[&Value]) -> Option<RequestBody> {
        let body = parameters.iter().find(|parameter| string(parameter, "in") == "body")?;
        let content_type = self.media_types("consumes").into_iter().min_by_key(|name| preference(name));
        Some(RequestBody {
            content_type: content_type.filter(|name| !name.contains('*')).unwrap_or(JSON).to_owned(),
            required: flag(body, "required"),
            schema: body.get("schema").cloned().unwrap_or_else(|| json!({})),
            example: self.example(body),
            ..RequestBody::default()
        })
    }

    fn swagger_form(&self, parameters: &[&Value]) -> Option<RequestBody> {
        let fields: Vec<&Value> =
            parameters.iter().copied().filter(|field| string(field, "in") == "formData").collect();
        let required: Vec<String> =
            fields.iter().filter(|field| flag(field, "required")).map(|field| string(field, "name")).collect();
        let properties: Map<String, Value> =
            fields.iter().map(|field| (string(field, "name"), inline_schema(field))).collect();
        let multipart =
            fields.iter().any(|field| string(field, "type") == "file") || self.media_types("consumes") == [MULTIPART];
        (!fields.is_empty()).then(|| RequestBody {
            content_type: if multipart { MULTIPART } else { FORM }.to_owned(),
            required: !required.is_empty(),
            schema: json!({"type": "object", "properties": properties, "required": required}),
            styles: fields.iter().filter_map(|one| Some((string(one, "name"), Style::stated(one)?))).collect(),
            ..RequestBody::default()
        })
    }

    /// Only a JSON body has its schema kept.
    fn response(&self, status: &str, written: &Value) -> Option<Response> {
        if status.starts_with("x-") {
            return None;
        }
        let source = self.document.follow(written).unwrap_or(written);
        let offered: Vec<_> = members(source, "content").filter(|(name, _)| may_be_json(name)).collect();
        let media = offered.iter().min_by_key(|(name, _)| preference(name));
        let media = media.and_then(|(_, media)| self.document.follow(media));
        let schema_of = |media| self.document.follow(media)?.get("schema").cloned();
        let several = offered.iter().filter(|_| offered.len() > 1);
        let produces = self.media_types("produces");
        let swagger = (produces.is_empty() || produces.iter().any(|name| may_be_json(name))).then_some(source);
        let schema = media.or(swagger).and_then(|owner| owner.get("schema"));
        let followed =
            |key| members(source, key).filter_map(|(name, entry)| Some((name, self.document.follow(entry)?)));
        Some(Response {
            status: if status == "default" { status.to_owned() } else { status.trim().to_uppercase() },
            description: string(source, "description"),
            schema: schema.filter(|schema| string(schema, "type") != "file").cloned(),
            media_types: several.map(|(name, media)| ((*name).clone(), schema_of(media))).collect(),
            required_headers: followed("headers")
                .filter(|(_, header)| flag(header, "required"))
                .map(|(name, _)| name.clone())
                .collect(),
            links: followed("links").map(|(_, link)| string(link, "operationId")).collect(),
            handovers: followed("links").flat_map(|(_, link)| super::links::handovers(link)).collect(),
        })
    }
}

/// The styles `label` and `matrix` put a mark before a value: `/cars/{id}` is sent as `/cars/.5` or `/cars/;id=5`.
fn with_marks(path: &str, parameters: &[&Value]) -> String {
    let in_path = parameters.iter().filter(|parameter| string(parameter, "in") == "path");
    in_path.fold(path.to_owned(), |path, parameter| {
        let name = string(parameter, "name");
        let mark = match string(parameter, "style").as_str() {
            "label" => ".".to_owned(),
            "matrix" => format!(";{name}="),
            _ => return path,
        };
        let marked = format!("{mark}{{{name}}}");
        if path.contains(&marked) { path } else { path.replace(&format!("{{{name}}}"), &marked) }
    })
}

/// Swagger writes a parameter's schema on the parameter itself.
fn inline_schema(parameter: &Value) -> Value {
    let keywords = parameter.as_object().into_iter().flatten();
    let own = |key: &str| {
        ["name", "in", "required", "allowEmptyValue", "collectionFormat", "style", "explode", "content"].contains(&key)
    };
    let mut schema: Map<String, Value> =
        keywords.filter(|(key, _)| !own(key)).map(|(key, value)| (key.clone(), value.clone())).collect();
    if string(parameter, "type") == "file" {
        schema.extend([("type".to_owned(), json!("string")), ("format".to_owned(), json!("binary"))]);
    }
    Value::Object(schema)
}

fn id(written: &str, method: &str, path: &str) -> String {
    if is_fit_id(written) {
        return written.to_owned();
    }
    let stem = |text: &str| {
        let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
        words.join("_").chars().take(LONGEST_STEM).collect::<String>()
    };
    [stem(if written.is_ascii() { written } else { "" }), stem(&format!("{} {path}", method.to_lowercase()))]
        .into_iter()
        .find(|id| is_fit_id(id))
        .unwrap_or_else(|| "operation".to_owned())
}

fn make_ids_unique(operations: &mut [Operation]) {
    let mut taken: HashSet<String> = operations.iter().map(|operation| operation.id.clone()).collect();
    let mut seen = HashSet::new();
    for operation in operations.iter_mut().filter(|operation| !seen.insert(operation.id.clone())) {
        let stem: String = operation.id.chars().take(LONGEST_STEM).collect();
        let free = (2..).map(|number| format!("{stem}_{number}")).find(|id| taken.insert(id.clone()));
        operation.id = free.unwrap_or_default();
    }
}
