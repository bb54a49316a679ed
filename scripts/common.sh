# shellcheck shell=bash
# What the scripts share. Each need_* function installs only what is missing.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
PATH=$tools/node/bin:$tools/node/node_modules/.bin:$PATH

heading() { printf '\n== %s\n' "$*"; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# need_apt PACKAGE...: Debian or Ubuntu packages.
need_apt() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  heading "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Node 20 or later, with npm. Debian 12 and Ubuntu 24.04 have Node 18, so a newer one goes into .tools/: conda-forge's
# where micromamba is at hand, and otherwise npm's.
need_node() {
  command -v npm >/dev/null || need_apt ca-certificates npm
  node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' && return
  if command -v micromamba >/dev/null; then
    need_conda node nodejs=22
  else
    heading "Installing Node 22 into .tools/"
    npm install --silent --prefix "$tools/node" "node-linux-$(node -p process.arch)@22" npm@10
  fi
  hash -r
}

# need_node_modules FOLDER...: the runners that the tests try tcm on, and the checkers that come from npm.
need_node_modules() {
  local folder
  for folder; do
    [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json || -L $folder/node_modules ]] && continue
    heading "Installing the development dependencies of ${folder##*/}"
    (cd "$folder" && npm ci --silent --ignore-scripts)
  done
}

# Unpacked into .tools/, since installing it would start a server on port 80. Which package has the program varies.
need_nginx() {
  PATH=$PATH:/usr/sbin:$tools/nginx/usr/sbin
  command -v nginx >/dev/null && return
  heading "Unpacking nginx into .tools/"
  as_root apt-get update -qq
  mkdir -p "$tools/nginx"
  (cd "$tools/nginx" && apt-get download -qq nginx nginx-light && for deb in *.deb; do dpkg-deb -x "$deb" .; done)
}

# need_conda NAME SPEC: a conda-forge package, in .tools/NAME.
need_conda() {
  [[ -d $tools/$1/bin ]] && return
  heading "Installing $2 into .tools/"
  micromamba create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge "$2"
}

need_build_tools() {
  need_apt build-essential cmake ninja-build pkg-config liblua5.4-dev lua5.4 lua-luv-dev lua-cjson-dev \
    libuv1-dev libsqlite3-dev libxxhash-dev libsodium-dev libarchive-dev libcurl4-openssl-dev zlib1g-dev
  need_node
}

# build FOLDER [CMAKE-OPTION...]: configures a folder once, or again with new options, and builds it.
build() {
  local folder=$root/$1 generator=()
  shift
  [[ -e $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  if ((${#generator[@]} + $#)); then cmake -S "$root" -B "$folder" --log-level=WARNING "${generator[@]}" "$@"; fi
  cmake --build "$folder"
}

# choose_files [FILE...]: sets `chosen` to these files, or else to all of the project's, and goes to the root.
choose_files() {
  local file
  chosen=()
  if (($#)); then
    mapfile -t chosen < <(realpath -e --relative-to "$root" -- "$@")
    ((${#chosen[@]} == $#)) || exit 2
  else
    while IFS= read -r -d '' file; do
      if [[ -f $root/$file ]]; then chosen+=("$file"); fi
    done < <(git -C "$root" ls-files -z --cached --others --exclude-standard)
  fi
  cd "$root"
}

# on PATTERN COMMAND...: runs a command on the chosen files that match, if any do. A failure is noted in `failed`.
failed=()
on() {
  local pattern=$1 file matching=()
  shift
  for file in "${chosen[@]}"; do
    if [[ $file =~ $pattern ]]; then matching+=("$file"); fi
  done
  ((${#matching[@]} == 0)) || "$@" "${matching[@]}" || failed+=("${1##*/}")
}

finish() {
  ((${#failed[@]} == 0)) && return
  echo "Failed: ${failed[*]}" >&2
  exit 1
}
