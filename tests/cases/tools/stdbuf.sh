#### each filter passes a line on before its input ends
mkfifo in out
for filter in 'tr a-z A-Z' 'cut -c1-2' uniq cat 'head -n5' nl expand unexpand 'fold -w9' paste 'numfmt --invalid=ignore'; do
  stdbuf -oL $filter < in > out &
  exec 3> in 4< out
  echo word >&3; read -r -t 5 line <&4; echo "$filter: $line"
  exec 3>&- 4<&-; wait
done
## status: 0
## stdout:
tr a-z A-Z: WORD
cut -c1-2: wo
uniq: word
cat: word
head -n5: word
nl: 1	word
expand: word
unexpand: word
fold -w9: word
paste: word
numfmt --invalid=ignore: word
