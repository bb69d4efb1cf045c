//! Walks a collection: folders, what they hand down, and each request between its scripts.

use std::path::Path;

use serde_json::Value;

use super::request::{Inherited, states_auth};
use super::script::{Jumps, Machine, Sending};
use super::store::Layer;
use super::value::{Ty, Val};
use super::{Companions, entries, is_on, string};
use crate::import::SAY;
use crate::import::source::{Call, Source};
use crate::phrases::Lang;
use crate::text::one_line;

/// A request, with all that it has from the folders around it.
#[derive(Clone, Default)]
struct Item<'a> {
    item: Option<&'a Value>,
    folders: Vec<String>,
    inherited: Inherited<'a>,
    /// Outermost first.
    events: Vec<&'a Value>,
}

pub(in crate::import) fn read(file: &Path, collection: &Value, beside: &Companions, lang: Lang) -> Source {
    let mut source = Source { is_sequence: true, ..Source::new(file) };
    let title = collection.get("info").map(|info| one_line(&string(info, "name")));
    source.title = title.filter(|title| !title.is_empty()).unwrap_or(source.title);
    let mut items = Vec::new();
    gather(collection, Item::default(), &mut items);
    source.requests = items.len();

    let mut machine = Machine::new(source, lang);
    give_variables(&mut machine, collection, beside);
    let labels = |item: &Item<'_>| ["name", "id"].map(|key| item.item.map(|own| string(own, key)).unwrap_or_default());
    let mut jumps = Jumps::new(items.iter().map(labels).collect());
    for (position, item) in items.iter().enumerate() {
        follow(&mut machine, item, position, &mut jumps);
    }
    let mut source = machine.finish();
    keep_sessions(&mut source.calls);
    source
}

fn gather<'a>(node: &'a Value, mut around: Item<'a>, items: &mut Vec<Item<'a>>) {
    around.inherited.auth = node.get("auth").filter(|auth| states_auth(auth)).or(around.inherited.auth);
    around
        .inherited
        .behaviour
        .extend(node.get("protocolProfileBehavior").and_then(Value::as_object).cloned().unwrap_or_default());
    around
        .events
        .extend(node.get("event").and_then(Value::as_array).into_iter().flatten().filter(|event| is_on(event)));
    let Some(children) = node.get("item").and_then(Value::as_array) else {
        return items.push(Item { item: Some(node), ..around });
    };
    for child in children {
        let mut around = around.clone();
        around.folders.extend(child.get("item").filter(|own| own.is_array()).map(|_| one_line(&string(child, "name"))));
        gather(child, around, items);
    }
}

fn give_variables(machine: &mut Machine, collection: &Value, beside: &Companions) {
    let own = ["variables", "variable"].into_iter().filter_map(|key| Some((Layer::Collection, collection.get(key)?)));
    let files = beside.environments.iter().filter_map(|file| {
        let is_global = string(file, "_postman_variable_scope") == "globals";
        Some((if is_global { Layer::Global } else { Layer::Environment }, file.get("values")?))
    });
    for (layer, list) in own.chain(files) {
        for (key, entry) in entries(list) {
            let (value, kind) = (entry.get("value").cloned().unwrap_or("".into()), string(entry, "type"));
            let typed =
                value.as_str().filter(|_| ["number", "boolean"].contains(&&*kind)).and_then(crate::json::scalar);
            machine.store.give(layer, &key, typed.unwrap_or(value), kind == "secret");
        }
    }
    machine.source.rows = vec![serde_json::Map::new(); beside.rows.len()];
    for key in beside.rows.iter().flat_map(|row| row.keys()).collect::<indexmap::IndexSet<_>>() {
        // A row without the key leaves it to the environment.
        let mut otherwise = || machine.store.find(None, key).and_then(|value| value.constant());
        let cells: Vec<Value> =
            beside.rows.iter().map(|row| row.get(key).cloned().or_else(&mut otherwise).unwrap_or_default()).collect();
        let all = |ty: &Ty| cells.iter().all(|cell| Val::from(cell).ty() == *ty);
        let name = machine.store.column(key, [Ty::Text, Ty::Number].into_iter().find(all).unwrap_or_default());
        machine
            .source
            .rows
            .iter_mut()
            .zip(cells)
            .for_each(|(row, cell)| drop(row.insert(name.clone(), crate::template::escape_value(&cell))));
    }
}

fn follow(machine: &mut Machine, item: &Item<'_>, position: usize, jumps: &mut Jumps) {
    let Some(own) = item.item else { return };
    let name = Some(one_line(&string(own, "name"))).filter(|name| !name.is_empty());
    let label = name.clone().unwrap_or_else(|| format!("#{}", position + 1));
    let place = [item.folders.clone(), vec![label.clone()]].concat().join(" › ");
    let request = own.get("request").cloned().unwrap_or_default();
    let passage = jumps.passage(position);
    let is_read_back = scripts(item, "test").any(|script| script.contains("request."));
    machine.begin(Sending {
        is_read_back,
        name: label,
        place: place.clone(),
        folders: item.folders.clone(),
        request,
        passage,
        is_altered: false,
    });
    scripts(item, "prerequest").for_each(|script| machine.run(&script));

    let request = machine.sending.request.clone();
    let Some(mut call) = machine.call_of(&request, &item.inherited, &place) else {
        let reason = SAY.say(machine.lang, "no_url", &[]);
        machine.source.leave(&place, reason);
        machine.source.assertions +=
            scripts(item, "test").map(|script| super::script::count_tests(&script)).sum::<usize>();
        return;
    };
    call.step.name = name;
    machine.hold_if_altered(&mut call);
    call.description = [&request, own].into_iter().find_map(|owner| {
        let description = owner.get("description")?;
        description.get("content").unwrap_or(description).as_str().map(str::to_owned)
    });
    let examples = own.get("response").and_then(Value::as_array).into_iter().flatten();
    let mut examples = examples.filter(|example| string(example, "code").starts_with('2'));
    call.returns = examples.find_map(|example| crate::json::parse(&string(example, "body")).ok());
    let sent = machine.send(call);
    scripts(item, "test").for_each(|script| machine.run(&script));
    machine.end(sent, position, jumps);
}

fn scripts<'a>(item: &'a Item<'_>, phase: &'a str) -> impl Iterator<Item = String> + 'a {
    let events = item.events.iter().filter(move |event| string(event, "listen") == phase);
    let texts = events.filter_map(|event| {
        let script = event.get("script").filter(|script| is_on(script))?;
        match script.get("exec").unwrap_or(script) {
            Value::Array(lines) => Some(lines.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")),
            other => other.as_str().map(str::to_owned),
        }
    });
    texts.filter(|text| !text.trim().is_empty())
}

/// Newman has one cookie jar for a run, and a case has its own. So where a session seems to live in a cookie, the
/// calls from there on stay together.
fn keep_sessions(calls: &mut [Call]) {
    let reads_cookie =
        |call: &Call| call.step.checks.iter().any(|own| own.check.to_string().to_lowercase().contains("cookie"));
    let has_token = calls.iter().any(|call| call.is_login() && !call.step.captures.is_empty());
    let opens = |call: &Call| reads_cookie(call) || (call.is_login() && !has_token);
    let first = calls.iter().position(opens).unwrap_or(calls.len());
    calls.iter_mut().skip(first + 1).for_each(|call| call.follows = true);
}
