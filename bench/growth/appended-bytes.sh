for ((i = 0; i < $1; i++)); do s+=0123456789; echo 0123456789 >> file; done; echo "${#s}"; wc -c < file
