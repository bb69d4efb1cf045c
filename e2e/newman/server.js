const jsonServer = require('json-server'), auth = require('json-server-auth'), bcrypt = require('bcryptjs');
const [mode, port] = process.argv.slice(2);
const app = jsonServer.create();
const router = jsonServer.router({
  users: [{ id: 1, email: 'agent@helpdesk.test', password: bcrypt.hashSync('Agent#2019', 4), name: 'Dana Agent' }],
  queues: ['Hardware', 'Network', 'Accounts'].map((name, i) => ({ id: i + 1, name, slaHours: [48, 4, 24][i] })),
  tickets: ['Printer jams', 'VPN drops hourly', 'Password reset', 'Laptop fan noise', 'VPN certificate expired', 'Locked out', 'Monitor flickers']
    .map((subject, i) => ({ id: i + 1, userId: 1, queueId: i % 3 + 1, subject, priority: [2, 5, 1, 3, 4, 3, 2][i], status: i % 3 === 2 ? 'closed' : 'open', tags: ['imported'] })),
  comments: [{ id: 1, ticketId: 2, userId: 1, body: 'Seen on two floors' }],
  notes: [],
});
app.db = router.db;
if (mode === 'broken') app.use(require('./spoil'));
app.use(jsonServer.defaults({ logger: false, static: __dirname + '/node_modules/json-server/public' }));
app.use(auth.rewriter({ users: 600, queues: 444, tickets: 640, comments: 660, notes: 600 }));
app.use(auth);
app.use(router);
app.listen(Number(port), '127.0.0.1', () => console.log(`${mode} on http://127.0.0.1:${port}`));
