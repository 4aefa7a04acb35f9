export function find(items, name) {
  let unused = 0, last = items.length
  for (var i = 0; i < last; i++) { if (items[i].name == name) return items[i]; else continue; missing(i) }
  return {name: name, name: null}
}
