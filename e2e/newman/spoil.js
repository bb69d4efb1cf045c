// Broken mode only: spoils answers in eight ways.
module.exports = (req, res, next) => {
  const url = new URL(req.url, 'http://127.0.0.1'), at = req.method + ' ' + url.pathname, q = url.searchParams, jsonp = res.jsonp;
  res.jsonp = function (original) {
    const body = JSON.parse(JSON.stringify(original));
    if (at === 'POST /comments' && res.statusCode === 201) res.status(200);
    if (at === 'GET /tickets' && q.has('_page')) res.removeHeader('X-Total-Count');
    if (at === 'GET /tickets' && q.has('_sort') && Array.isArray(body)) body.reverse();
    if (/^GET \/queues\/\d+$/.test(at) && body.slaHours) body.slaHours = String(body.slaHours);
    if (/^PATCH \/tickets\//.test(at) && res.statusCode === 200) delete body.tags;
    if (at === 'POST /register' && body.user) body.user.password = 'not-a-real-hash';
    if (/^GET \/notes\//.test(at) && res.statusCode === 403) return res.status(500).type('html').send('<h1>Internal Server Error</h1>');
    if (at === 'GET /tickets' && q.has('status') && Array.isArray(body)) body.push({ id: 99, userId: 1, queueId: 1, subject: 'Stray', priority: 1, status: 'closed', tags: [] });
    return jsonp.call(this, body);
  };
  next();
};
