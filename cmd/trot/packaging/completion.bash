# bash completion for trot
_trot() {
  mapfile -t COMPREPLY < <(trot completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1)
}
complete -o default -F _trot trot
