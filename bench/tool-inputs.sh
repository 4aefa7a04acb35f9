# Makes the inputs of `cargo xtask bench tools`.

# 100,000 lines of few distinct values, and copies in which some per cent of the lines are drawn again.
for values in 2 10; do
    awk -v values=$values 'BEGIN { srand(1); while (n++ < 100000) print int(rand() * values) }' >$values-values
    for share in 5 10 100; do
        awk -v values=$values -v share=$share 'BEGIN { srand(2) } { print rand() * 100 < share ? int(rand() * values) : $0 }' \
            $values-values >$values-values-$share
    done
done

# 10,000 files, and two lists of 20,000 patterns that exclude half of them.
mkdir -p tree/{1..20}
for folder in {1..20}; do
    touch tree/$folder/file-{1..500}.txt
done
seq -f 'file-%g.txt' 2 2 40000 >names
seq -f 'file-%g.*' 2 2 40000 >wildcards
