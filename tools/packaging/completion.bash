# SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause
# shellcheck shell=bash
# Completion for ternd, ternctl and tern-lab. Options come from their --help.

# _tern_values COMMAND PREVIOUS_WORD
_tern_values()
{
	case ${1##*/}:$2 in
	tern-lab:--mode) echo roce iwarp compat ;;
	*:--mode) echo roce iwarp ;;
	*:--path) echo direct wire ;;
	*:--level) echo extended base ;;
	tern-lab:--adapter) echo extended base minimal ;;
	*:--driver) echo tern mainline rxe siw ;;
	*:--provider) echo tern stock ;;
	*:--kernel) echo latest 6.12 6.1 5.10 16k debug ;;
	*:--arch) echo amd64 arm64 ;;
	tern-lab:*tern-lab) echo run shell build ;;
	ternctl:*) _tern_ternctl_words "$1" ;;
	esac
}

_tern_ternctl_words()
{
	local i word words=() dir=.

	for ((i = 1; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		case $word in
		--dir) dir=${COMP_WORDS[++i]} && ((i < COMP_CWORD)) || return ;;
		-*) ;;
		*) words+=("$word") ;;
		esac
	done
	case ${#words[@]}:${words[0]-} in
	0:) echo adapters qps counters usage add remove link impair fault ;;
	1:add | 1:usage) ;;
	1:*) echo all && "$1" --dir "$dir" adapters 2>/dev/null | sed '1d; s/ .*//' ;;
	2:link) echo up down ;;
	*:impair) echo loss= duplicate= reorder= delay= none ;;
	2:fault) echo command interrupts events garbage qp cq upgrade freeze vanish none ;;
	esac
}

_tern_complete()
{
	local words action=()

	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
	if [[ $2 == -* ]]; then
		[[ ${1##*/} != tern-lab ]] || ((COMP_CWORD < 2)) || action=("${COMP_WORDS[1]}")
		words=$("$1" "${action[@]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+' | sort -u)
	else
		words=$(_tern_values "$1" "$3")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
	[[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || :
}

complete -o default -F _tern_complete ternd ternctl tern-lab
