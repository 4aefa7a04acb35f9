# The built-in functions that are written in jq. Each definition begins a line, and is compiled on first use.

def select(condition): if condition then . else empty end;
def map(f): [.[] | f];
def map_values(f): .[] |= f;
def values: select(. != null);
def nulls: select(. == null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(type == "array" or type == "object");
def scalars: select(type != "array" and type != "object");
def finites: select(isfinite);
def normals: select(isnormal);
def error(message): message | error;
def halt_error: halt_error(5);
def debug(messages): (messages | debug | empty), .;

def range($end): range(0; $end);
def range($start; $end): range($start; $end; 1);
def range($start; $end; $step): [$start, $end, $step] | _range;
def repeat(f): def again: f, again; again;
def while(condition; next): def step: if condition then ., (next | step) else empty end; step;
def until(condition; next): def step: if condition then . else next | step end; step;
def recurse(f): def visit: ., (f | visit); visit;
def recurse(f; condition): recurse(f | select(condition));
def walk(f): def visit: if type == "array" then map(visit) elif type == "object" then .[] |= visit end | f; visit;

def first: .[0];
def last: .[-1];
def nth($n): .[$n];
def last(stream): reduce stream as $item ([]; [$item]) | .[];
def nth($n; stream): if $n < 0 then error("nth doesn't support negative indices") else first(skip($n; stream)) end;
def isempty(stream): first((stream | false), true);
def any(stream; condition): isempty(stream | select(condition)) | not;
def all(stream; condition): isempty(stream | select(condition | not));
def any(condition): any(.[]; condition);
def all(condition): all(.[]; condition);
def any: any(.);
def all: all(.);
def add(stream): reduce stream as $item (null; . + $item);

def in($container): . as $key | $container | has($key);
def inside($whole): . as $part | $whole | contains($part);
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1];
def flatten: flatten(infinite);
def with_entries(f): to_entries | map(f) | from_entries;
def sort_by(key): _sort_by(map([key]));
def group_by(key): _group_by(map([key]));
def unique_by(key): group_by(key) | map(first);
def min_by(key): _min_by(map([key]));
def max_by(key): _max_by(map([key]));
def min: _min_by(.);
def max: _max_by(.);
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];
def combinations: if length == 0 then [] else first[] as $head | .[1:] | [$head] + combinations end;
def combinations($n): [range($n) as $_ | .] | combinations;

def paths: path(..) | select(. != []);
def paths(condition): path(.[]? | .. | select(condition));
def del(targets): delpaths([path(targets)]);
def pick(targets): . as $source | reduce path(targets) as $path (null; setpath($path; $source | getpath($path)));
def tostream:
  def events($path):
    if (type == "array" or type == "object") and length > 0 then
      keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]]
    else [$path, .] end;
  events([]);
def fromstream(events):
  foreach events as $event ([null, false];
    if .[1] then [null, false] end
    | if $event | length == 2 then setpath([0] + $event[0]; $event[1]) | .[1] = ($event[0] == [])
      else .[1] = ($event[0] | length == 1) end;
    select(.[1])[0]);
def truncate_stream(events): . as $depth | null | events | select(first | length > $depth) | .[0] |= .[$depth:];

def trimstr($edge): ltrimstr($edge) | rtrimstr($edge);
def ltrimstr($prefix): if startswith($prefix) then .[$prefix | length:] end;
def rtrimstr($suffix): if endswith($suffix) then .[:length - ($suffix | length)] end;

def _pattern($regex):
  $regex | if type == "string" then [.] elif type == "array" and length > 0 then . else error(type + " not a string or array") end;
def test($regex): _pattern($regex) as [$source, $flags] | test($source; $flags);
def match($regex): _pattern($regex) as [$source, $flags] | match($source; $flags);
def capture($regex): _pattern($regex) as [$source, $flags] | capture($source; $flags);
def match($regex; $flags): _matches($regex; $flags)[];
def _named_groups: reduce (.captures[] | select(.name)) as $group ({}; .[$group.name] = $group.string);
def capture($regex; $flags): match($regex; $flags) | _named_groups;
def scan($regex): scan($regex; null);
def scan($regex; $flags): match($regex; "g" + $flags) | if .captures == [] then .string else [.captures[].string] end;
def split($regex; $flags): _between($regex; "g" + $flags);
def splits($regex): splits($regex; null);
def splits($regex; $flags): split($regex; $flags)[];
def sub($regex; text): sub($regex; text; "");
def sub($regex; text; $flags):
  _interleave(_between($regex; $flags); [match($regex; $flags) | _named_groups | [text]])[];
def gsub($regex; text): sub($regex; text; "g");
def gsub($regex; text; $flags): sub($regex; text; $flags + "g");

def todate: todateiso8601;
def fromdate: fromdateiso8601;
def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;

def IN(candidates): . as $item | any(candidates; . == $item);
def IN(stream; candidates): any(stream | IN(candidates); .);
def INDEX(key): INDEX(.[]; key);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def JOIN($table; key): [JOIN($table; .[]; key)];
def JOIN($table; rows; key): rows | [., $table[key]];
def JOIN($table; rows; key; combine): JOIN($table; rows; key) | combine;
