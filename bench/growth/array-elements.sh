for ((i = 0; i < $1; i++)); do a+=("$i"); done; for x in "${a[@]}"; do ((s += x)); done; echo "$s"
