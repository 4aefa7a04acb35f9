# The functions of mikefarah's yq that jq lacks, or has with another meaning. Each sees only those before it.

def _is_collection: type == "object" or type == "array";
def _text: if . == null then "" else tostring end;

def env($name): $name | _host("env"; null) | _host("from_yaml"; null);
def strenv($name): $ENV[$name] // "";
def envsubst:
  gsub("\\$(?:(?<bare>\\w+)|\\{(?<name>\\w+)(?:(?<operator>:?-)(?<default>[^}]*))?\\})";
    $ENV[.bare // .name] as $value
    | if .operator and ($value == null or ($value == "" and .operator == ":-")) then .default else $value // "" end);
def load_str(name): name | _host("read"; null);
def load(name): load_str(name) | _host("from_yaml"; null);
def filename: _host("filename"; null);
def file_index: _host("file_index"; null);
def document_index: _host("document_index"; null);
def fileIndex: file_index;
def documentIndex: document_index;
def fi: file_index;
def di: document_index;

def to_yaml($indent): _host("to_yaml"; $indent);
def to_yaml: to_yaml(2);
def from_yaml: _host("from_yaml"; null);
def to_json($indent): _host("to_json"; $indent) + if $indent > 0 then "\n" else "" end;
def to_json: to_json(2);
def from_json: fromjson;
def _leaves: path(.. | select(_is_collection | not)) as $path | [$path, getpath($path)];
def to_props: [_leaves | "\(.[0] | map(tostring) | join(".")) = \(.[1] | _text | gsub("\\\\"; "\\\\") | gsub("\n"; "\\n"))\n"] | add // "";
def _to_shell:
  [_leaves | (.[0] | map(tostring | gsub("\\W"; "_")) | join("_") | if . == "" then "value" else sub("^(?=\\d)"; "_") end)
    + "=" + (.[1] | _text | if test("^[\\w./-]*\\z") then . else @sh end) + "\n"] | add // "";
def _row($separator):
  map(if _is_collection then error("a row cannot hold a map or an array") else _text end
    | if contains($separator) or test("[\"\r\n]|^ ") then "\"" + gsub("\""; "\"\"") + "\"" end) | join($separator);
def _table($separator):
  if type != "array" then error("a table must be an array")
  elif .[0] | type == "object" then (.[0] | keys_unsorted) as $names | [$names] + map([.[$names[]]])
  elif .[0] | type != "array" then [.] end
  | map(_row($separator) + "\n") | add;
def to_csv: _table(",");
def to_tsv: _table("\t");
def _at_csv: to_csv | rtrimstr("\n");
def _at_tsv: to_tsv | rtrimstr("\n");
def _at_yaml: to_yaml;
def _at_props: to_props;

def upcase: _host("upcase"; null);
def downcase: _host("downcase"; null);
def to_string: tostring;
def to_number: tonumber;
# Groups are written ${1} or $name. The library's own substitution knows only named ones, so they are matched anew.
def _replace($regex; $template):
  . as $text | [match($regex; "g")] as $matches
  | reduce $matches[] as $match ({ result: "", at: 0 };
      def group($key): if $key | test("^\\d+$") then ([$match] + $match.captures)[$key | tonumber] else first($match.captures[] | select(.name == $key)) // null end | .string // "";
      .result += $text[.at:$match.offset]
        + ($template | gsub("\\$(?:\\{(?<braced>\\w+)\\}|(?<bare>\\w+)|\\$)"; (.braced // .bare) | if . then group(.) else "$" end))
      | .at = $match.offset + $match.length)
  | .result + $text[.at:];
def sub($regex; $template): _replace($regex; $template);

def _jq_has($key): has($key);
def has($key): if type == "object" then _jq_has($key | tostring) elif type == "array" then _jq_has($key)? // false else false end;
def _jq_length: length;
def length: if type == "number" or type == "boolean" then tostring end | _jq_length;
def _jq_entries: to_entries;
def to_entries: if type == "array" then [range(length) as $key | { $key, value: .[$key] }] elif . == null then empty else _jq_entries end;
def keys: keys_unsorted;
def _jq_unique_by(key): unique_by(key);
def unique_by(key): [to_entries | _jq_unique_by(.value | key) | sort_by(.key)[].value];
def unique: unique_by(.);
def _jq_group_by(key): group_by(key);
def group_by(key): to_entries | _jq_group_by(.value | key) | sort_by(.[0].key) | map(map(.value));
def any_c(condition): any(condition);
def all_c(condition): all(condition);
def filter(condition): map(select(condition));
def array_to_map: [to_entries[] | select(.value != null)] | from_entries;

def _jq_map(f): map(f);
def map(f): if . == null then [] else _jq_map(f) end;
def del(targets): _in_place(delpaths([path(targets)]));
def with(target; update): _in_place(target |= _in_place(update));
def with_entries(f): _in_place(to_entries | map(f) | from_entries);
def _jq_sort_by(key): sort_by(key);
def sort_by(key): _in_place(if type == "object" then to_entries | _jq_sort_by(.value | key) | from_entries else _jq_sort_by(key) end);
def sort: sort_by(.);
def sort_keys(target): with(target; if type == "object" then to_entries | _jq_sort_by(.key) | from_entries end);
def sortKeys(target): sort_keys(target);
def pick($keys):
  _in_place(. as $whole | $keys | map(select(. as $key | $whole | has($key)))
    | if $whole | type == "array" then map($whole[.]) else map({ key: tostring, value: $whole[tostring] }) | from_entries end);
def omit($keys): del(.[$keys[]]);
def explode(target): _in_place(_host("explode"; null));
def split_doc: _in_place(_host("split"; null));
def splitDoc: split_doc;

def path: _place;
def key: _place[-1];
def parent($levels): _place | . as $path | _host("root"; null) | _as_root | getpath($path[:-$levels]);
def parent: parent(1);
def root: _host("root"; null) | _as_root;
def select(condition): _select(condition);
def kind: { object: "map", array: "seq" }[type] // "scalar";
def tag:
  "!!" + ({ object: "map", array: "seq", string: "str", boolean: "bool", null: "null" }[type]
    // if tostring | test("[.eE]") then "float" else "int" end);
def type: tag;
