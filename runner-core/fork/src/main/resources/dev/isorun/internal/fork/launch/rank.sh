# shellcheck shell=sh
# What mpirun or srun runs in the place of each rank. It is sourced with two arguments: the directory
# that it shares with isorun, and the name of the variable that holds its rank number N.
#
#   N.node   written here: the names of this host
#   N.sh     written by isorun: runs the rank's command
#   N.pipes  written here: the ends of the paths of the pipes to which the command prints
#   N.left   written here: the processes that the command left running, which were killed
#   N.exit   written here: the command's exit code
#   end      written by isorun: end the command if it still runs, and exit
#
# It stays until "end" appears, because a launcher would end all ranks on seeing one exit.
isorun_dir=$1
eval "isorun_own=\$isorun_dir/\${$2}"

await() {
  isorun_naps=0
  # Listing the directory makes NFS look again.
  until [ -e "$1" ] || [ -e "$isorun_dir/end" ] || ! ls "$isorun_dir" >/dev/null 2>&1; do
    isorun_naps=$((isorun_naps + 1))
    if [ $isorun_naps -lt 20 ]; then sleep 0.05; else sleep 0.3; fi
  done
}

publish() { cat >"$1.part" && mv "$1.part" "$1"; }

note_pipe() { echo "$1" >>"$isorun_own.pipes"; }

# The pids of the command and its descendants, which inherit this variable or print to its pipes.
marked() {
  {
    grep -lsF "ISORUN_RANK_ID=$isorun_own." /proc/[0-9]*/environ | cut -d/ -f3
    # shellcheck disable=SC2010 # Only the links' targets are searched, and none is opened.
    QUOTING_STYLE=literal ls -ld /proc/[0-9]*/fd/[12] | grep -Ff "$isorun_own.pipes" |
      sed -n 's|^[^>]* /proc/\([0-9]*\)/fd/[12] -> .*|\1|p'
  } 2>/dev/null | sort -u
}

# A missing directory means another host, where its empty parents are removed afterwards too.
make_tmp() {
  isorun_tmp=$1 isorun_around=
  [ -d "$1" ] || isorun_around=$2
  (umask 077; mkdir -p "$1" 2>/dev/null || mkdir -p "$1")
}
remove_tmp() {
  rm -rf "$isorun_tmp" "$isorun_tmp"-pipe-to-*
  while [ -n "$isorun_around" ] && [ "$isorun_tmp" != "$isorun_around" ]; do
    isorun_tmp=${isorun_tmp%/*}
    rmdir "$isorun_tmp" 2>/dev/null || break
  done
}

# Makes a named pipe, and copies it to a log. A child's >/dev/stderr would empty the log itself.
isorun_relays=
relay() {
  mkfifo -m 600 "$1" || exit 97
  cat "$1" >>"$2" &
  isorun_relays="$isorun_relays $!"
}
# MPICH leaves each rank a second descriptor of the pipe that it reads, and waits for that too.
holds_launchers_pipe() {
  for pid in $(marked); do
    for fd in "/proc/$pid/fd/"*; do
      # shellcheck disable=SC3013 # Every shell in use has -ef.
      [ -p "$fd" ] && [ "$fd" -ef /proc/$$/fd/1 ] && return
    done
  done
  return 1
}
# Waits as the launcher would, until no process can print any more; Open MPI does so only after a
# success. Returns the given exit code, unless some output was lost.
await_output() {
  isorun_code=$1
  if [ "$1" -eq 0 ]; then
    for pid in $isorun_relays; do wait "$pid" || isorun_code=97; done
    isorun_relays=
  fi
  while holds_launchers_pipe; do sleep 0.1; done
  return "$isorun_code"
}
# Bounded, because a process that was not found may hold a pipe open.
finish_relays() {
  for pid in $isorun_relays; do
    isorun_naps=0
    while kill -0 "$pid" 2>/dev/null; do
      isorun_naps=$((isorun_naps + 1))
      [ $isorun_naps -lt 100 ] || kill -KILL "$pid"
      sleep 0.05
    done
  done
}

printf '%s\n' "$(uname -n)" "${SLURMD_NODENAME:-$(uname -n)}" | publish "$isorun_own.node"
await "$isorun_own.sh"
[ -e "$isorun_own.sh" ] || exit 0
trap 'kill -KILL $(marked) 2>/dev/null; remove_tmp; exit 143' TERM
# Launchers differ in how they end a rank, and some would leave what it started.
(
  await "$isorun_own.exit"
  [ ! -e "$isorun_own.exit" ] && kill -TERM $(marked) || exit
  for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.2; [ ! -e "$isorun_own.exit" ] || exit; done
  kill -KILL $(marked)
) >/dev/null 2>&1 &

. "$isorun_own.sh"
code=$?
[ -z "$(marked)" ] || sleep 0.2
for pid in $(marked); do
  echo "$(tr '\0\n' '  ' <"/proc/$pid/cmdline" | cut -c1-120)(pid $pid)" >>"$isorun_own.left"
  kill -KILL "$pid"
done
finish_relays
remove_tmp
echo $code | publish "$isorun_own.exit"
await "$isorun_dir/end"
exit 0
