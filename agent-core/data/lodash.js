// The functions of lodash that Postman scripts use, for `import` to follow. `_.map` is `lodash_map` here. It is never run.

function picker(by) {
  if (typeof by === "function") return by;
  if (typeof by === "undefined") return (item) => item;
  if (typeof by === "string") return (item) => _.get(item, by);
  return (item) => Object.keys(by).every((key) => item[key] === by[key]);
}

function lodash_each(list, by) { return list.forEach(by); }
function lodash_forEach(list, by) { return list.forEach(by); }
function lodash_map(list, by) { return list.map(picker(by)); }
function lodash_filter(list, by) { return list.filter(picker(by)); }
function lodash_find(list, by) { return list.find(picker(by)); }
function lodash_every(list, by) { return list.every(picker(by)); }
function lodash_some(list, by) { return list.some(picker(by)); }
function lodash_includes(list, item) { return list.includes(item); }
function lodash_intersection(list, other) { return other.filter((item) => list.includes(item)); }
function lodash_difference(list, other) { return list.filter((item) => !other.includes(item)); }
function lodash_sum(list) { return list.reduce((sum, item) => sum + item, 0); }
function lodash_sumBy(list, by) { return lodash_sum(lodash_map(list, by)); }
function lodash_sortBy(list, by) { return lodash_orderBy(list, by, "asc"); }
function lodash_orderBy(list, by, order) {
  const key = picker(Array.isArray(by) && by.length === 1 ? by[0] : by);
  const isDown = (Array.isArray(order) ? order[0] : order) === "desc";
  return list.slice().sort((a, b) => (isDown ? key(b) - key(a) : key(a) - key(b)));
}
function lodash_first(list) { return list[0]; }
function lodash_head(list) { return list[0]; }
function lodash_last(list) { return list[list.length - 1]; }
function lodash_sample(list) { return list[_.random(list.length - 1)]; }
function lodash_times(count, make) { return Array.from({ length: count }, (nothing, index) => make(index)); }
function lodash_range(from, to, step) {
  if (step === undefined) return to === undefined ? lodash_range(0, from) : lodash_times(to - from, (index) => from + index);
  return notKnown();
}

function lodash_get(object, path, otherwise) {
  const found = _.get(object, path);
  return found === undefined ? otherwise : found;
}
function lodash_pick(object, names) {
  const picked = {};
  names.forEach((name) => { picked[name] = object[name]; });
  return picked;
}
function lodash_keys(object) { return Object.keys(object); }
function lodash_values(object) { return Object.values(object); }
function lodash_size(value) { return Object.keys(value).length; }
function lodash_isEmpty(value) { return value == null || Object.keys(value).length === 0; }
function lodash_isArray(value) { return Array.isArray(value); }
function lodash_isString(value) { return typeof value === "string"; }
function lodash_isNumber(value) { return typeof value === "number"; }
function lodash_isNil(value) { return value == null; }
