# fish completion for trot
function __trot_choices
    set -l words (commandline -opc)
    set -l partial (commandline -ct)
    set -e words[1]
    trot completion fish -- $words "$partial" 2>/dev/null | string match '*'
end
complete -c trot -n '__trot_choices >/dev/null' -f -a '(__trot_choices)'
