# shellcheck shell=bash
# Shared by the scripts that run servers in the background. The caller sets $home, the folder that holds their state.
# Standard output is kept for `export` lines, so everything here speaks on standard error.
: "${home:?}"

say() { echo "$*" >&2; }
die() { say "error: $*"; exit 1; }

# Two starts at once would install into the same folders.
lock() {
  mkdir -p "$home/run"
  exec 9>"$home/run/lock"
  if command -v flock >/dev/null; then flock 9; fi
}

# conda_install NAME PACKAGE...: installs into $home/NAME, once.
conda_install() {
  local prefix=$home/$1
  shift
  [[ -e $prefix/.installed ]] && return
  command -v micromamba >/dev/null || die "micromamba is needed to install $*: see https://mamba.readthedocs.io"
  say "Installing $* from conda-forge"
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2
  touch "$prefix/.installed"
}

# A process id may be reused after a reboot, so a server is known by its id and its start time together.
started_at() { LC_ALL=C TZ=UTC ps -o stat=,lstart= -p "$1" | awk '$1 !~ /^Z/ { print $3, $4, $5, $6 }'; }

running() {
  local pid since
  [[ -s $home/run/$1.pid ]] || return 1
  read -r pid since <"$home/run/$1.pid"
  [[ -n $since && $(started_at "$pid") == "$since" ]]
}

# launch NAME PORT COMMAND...: starts a server unless it is running already.
launch() {
  local name=$1 port=$2
  shift 2
  running "$name" && return
  if (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then
    die "port $port, meant for $name, is in use: see --help for how to choose another"
  fi
  say "Starting $name on 127.0.0.1:$port"
  # Job control gives the server a process group of its own, so it outlives Ctrl-C in the calling terminal.
  (
    set -m
    cd "$home" || exit
    nohup "$@" </dev/null >"$home/run/$name.log" 2>&1 9>&- &
    echo "$! $(started_at $!)" >"$home/run/$name.pid"
  )
}

# await NAME COMMAND...: waits up to two minutes for the command to succeed.
await() {
  local name=$1 deadline=$((SECONDS + 120))
  shift
  until "$@" >/dev/null 2>&1; do
    if ! running "$name" || ((SECONDS > deadline)); then
      tail -n 20 "$home/run/$name.log" >&2
      die "$name did not start: see $home/run/$name.log"
    fi
    sleep 0.3
  done
}

answers() { curl -fsS --noproxy '*' --max-time 5 "$@"; }

# halt NAME [SIGNAL]: stops a server that `launch` started.
halt() {
  local pid deadline=$((SECONDS + 30))
  if running "$1"; then
    read -r pid _ <"$home/run/$1.pid"
    kill "-${2:-TERM}" "$pid"
    while running "$1"; do
      if ((SECONDS > deadline)); then kill -KILL "$pid"; fi
      sleep 0.2
    done
    say "Stopped $1"
  fi
  rm -f "$home/run/$1.pid"
}
