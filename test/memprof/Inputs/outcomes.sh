#!/bin/bash
# usage: outcomes.sh PROGRAM DIR. Runs the program in DIR in several ways, and tells what each left.
program=$1 folder=$2
shopt -s extglob
ulimit -c 0

kind_of() {
  if [[ ! -s $1 ]]; then
    echo none
  elif [[ $(head -c 7 "$1" | tail -c 6) == rforpm ]]; then
    echo raw
  elif grep -q '^Recorded MIBs' "$1"; then
    echo text
  fi
}

while read -r action options; do
  rm -rf "$folder" && mkdir -p "$folder/sub" && cd "$folder" || exit
  { MEMPROF_OPTIONS=$options "$program" "$action" >"$folder.out"; } 2>/dev/null
  echo -n "$action $options: status $?, output $(kind_of "$folder.out"),"
  while read -r file; do
    echo -n " ${file//+([0-9])/PID} $(kind_of "$file")"
  done < <(find . -type f | sort)
  echo
done <<'END'
none
none print_text=1:log_path=log
none log_path=stdout
none print_text=1
none log_path=made/here:log_suffix=.raw
dump
dump print_text=1:log_path=log
chdir
_exit
abort
END
