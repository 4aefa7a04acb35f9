for ((i = 0; i < $1; i++)); do : > "f$i"; done; set -- *; echo "$#"
