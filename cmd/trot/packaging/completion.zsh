#compdef trot
_trot() {
  local -a choices
  choices=(${(f)"$(trot completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#choices )); then
    choices=("${(@)choices/$'\t'/:}")
    _describe trot choices
  else
    compset -P '--*='
    _files
  fi
}
# The file is either loaded from fpath as the function itself, or sourced.
if [[ $funcstack[1] == _trot ]]; then _trot "$@"; else compdef _trot trot; fi
