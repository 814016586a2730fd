# Bash completion for lectern. Protocols and flags come from the program's own --list and --help.
_lectern() {
  local word=${COMP_WORDS[COMP_CWORD]} protocols chosen= earlier
  protocols=$("$1" --list | cut -d ' ' -f 1)
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $earlier != lesson-* ]] && grep -qxF -e "$earlier" <<< "$protocols"; then chosen=$earlier; fi
  done
  if [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$("$1" $chosen --help | grep -o -e '--[a-z][a-z-]*' | sort -u)" -- "$word")
  elif [[ -z $chosen ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$protocols" -- "$word" && compgen -f -X '!*.lua' -- "$word")
  fi
}
complete -o default -F _lectern lectern
