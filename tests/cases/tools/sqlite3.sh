#### a database lasts between runs
sqlite3 app.db 'create table t(id integer primary key, name text)' "insert into t(name) values ('a'), ('b')"
sqlite3 app.db 'select * from t' .schema
echo 'select count(*) from t; pragma integrity_check;' | sqlite3 app.db
## status: 0
## stdout:
1|a
2|b
CREATE TABLE t(id integer primary key, name text);
2
ok

#### CSV in, and CSV and JSON out
printf 'city,n\r\n"Oslo, NO",1\r\nRome,2\r\n' > in.csv
sqlite3 d.db '.import --csv in.csv t'
sqlite3 -csv -header d.db 'select city, n * 2 as twice from t' | tr -d '\r'
sqlite3 -json d.db 'select sum(n) as total from t'
## status: 0
## stdout:
city,twice
"Oslo, NO",2
Rome,4
[{"total":3}]

#### full-text search and JSON
sqlite3 :memory: <<'END'
create virtual table notes using fts5(body);
insert into notes values ('the quick fox'), ('a slow dog');
select highlight(notes, 0, '[', ']') from notes where notes match 'qui*';
select key, value ->> 'x' from json_each('{"a": {"x": 1}}');
select 9007199254740993 + 1, cast(sqrt(16) as integer);
END
## status: 0
## stdout:
the [quick] fox
a|1
9007199254740994|4

#### a dump restores the database
sqlite3 a.db "create table t(x); insert into t values (x'00ff'), (null), ('it''s')"
sqlite3 a.db .dump | sqlite3 b.db
sqlite3 b.db 'select quote(x) from t'
## status: 0
## stdout:
X'00FF'
NULL
'it''s'

#### writers take turns on a write-ahead log
sqlite3 w.db 'pragma journal_mode=wal' 'create table t(x)'
for i in 1 2 3; do seq 20 | sed 's/.*/insert into t values (&);/' | sqlite3 -cmd '.timeout 20000' w.db & done; wait
sqlite3 w.db 'select count(*), sum(x) from t' 'pragma integrity_check'
## status: 0
## stdout:
wal
60|630
ok

#### an error gives a status
sqlite3 :memory: 'select * from absent' 2>&1 | grep -o 'no such table: absent'; echo "${PIPESTATUS[0]}"
## status: 0
## stdout:
no such table: absent
1

#### other programs
sqlite3 :memory: '.shell echo hi' '.once |tr a-z A-Z' "select 'piped'"
## status: 0
## stdout:
hi
PIPED
