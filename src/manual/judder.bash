# Bash completion for judder. It works with the bash-completion package and without.
# shellcheck shell=bash

# Sets `commands`, and for the command in $1 `operand` and `flags`. A flag that takes a value is
# followed by = and its choices as this|that, by FILE, FILES or DIR, or by nothing for any text.
_judder_describe() {
    # @COMMANDS@
}

# Offers values of the sort in $1, which start with $2.
_judder_offer() {
    local action
    case $1 in
    FILE | FILES) action=(-f) ;;
    DIR) action=(-d) ;;
    PROGRAM) action=(-c) ;;
    *) action=(-W "${1//|/ }") ;;
    esac
    [[ ${action[0]} == -W ]] || compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "${action[@]}" -- "$2")
}

_judder() {
    local commands operand='' flags=() current=${COMP_WORDS[COMP_CWORD]}
    _judder_describe "${COMP_WORDS[1]}"
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _judder_offer "$commands help --help --version" "$current"
        return
    elif [[ ${COMP_WORDS[1]} == help ]]; then
        ((COMP_CWORD > 2)) || _judder_offer "$commands" "$current"
        return
    fi

    # Reads the line as judder does. Bash has split --by=tree into three words.
    local at word flag in_flags=1 awaits_value='' value=''
    for ((at = 2; at < COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        if [[ $word == [=:] || ${COMP_WORDS[at - 1]} == : ]]; then
            continue
        elif [[ $awaits_value ]]; then
            awaits_value=''
            [[ $value == FILES ]] || value=''
        elif [[ $in_flags && $word == -- ]]; then
            in_flags='' value=''
        elif [[ $in_flags && $word == -?* ]]; then
            value=''
            for flag in "${flags[@]}"; do
                [[ $flag != "$word="* ]] || awaits_value=1 value=${flag#*=}
            done
        elif [[ $operand == PROGRAM ]]; then
            in_flags='' operand=FILE
        fi
    done

    if [[ $awaits_value ]]; then
        _judder_offer "$value" "${current#=}"
    elif [[ $in_flags && ($current == -* || ! $value$operand) ]]; then
        for flag in "${flags[@]}" --help; do
            [[ $flag != --* || $flag != "$current"* ]] || COMPREPLY+=("${flag%%=*}")
        done
    else
        _judder_offer "${value:-$operand}" "$current"
    fi
}

complete -F _judder judder
