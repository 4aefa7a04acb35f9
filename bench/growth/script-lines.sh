seq "$1" | sed 's/.*/x=$((x + &))/' > script; source ./script; echo "$x"
