# Shared by the build scripts: the cache folder, Debian packages and locking.
set -euo pipefail

cache=${LOOKGLASS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lookglass}
mkdir -p "$cache"

say() { printf '== %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# apt_install PACKAGE... installs those that are missing.
apt_install() {
  local missing=() package
  command -v dpkg-query >/dev/null || { say "not Debian; make sure these are installed: $*"; return; }
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing ${missing[*]}"
  (
    flock 8
    as_root apt-get update -qq || true # one unreachable source must not stop the others
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  ) 8>"$cache/apt.lock"
}

# debian_mirror prints the mirror that this machine's apt uses.
debian_mirror() {
  local mirror
  list_mirrors() { apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p; }
  mirror=$(list_mirrors)
  [ -n "$mirror" ] || { as_root apt-get update -qq >&2 || true; mirror=$(list_mirrors); }
  [ -n "$mirror" ] || die "apt knows no Debian mirror"
  printf '%s\n' "$mirror"
}

# once DIR FUNCTION [ARG...] fills DIR by calling FUNCTION DIR ARG..., unless that was done before.
# An interrupted attempt is thrown away, and a second caller waits for the first.
once() {
  local dir=$1 fill=$2
  shift 2
  [ ! -e "$dir.done" ] || [ ! -d "$dir" ] || return 0
  (
    flock 9
    [ ! -e "$dir.done" ] || [ ! -d "$dir" ] || exit 0
    rm -rf "$dir" "$dir.done"
    "$fill" "$dir" "$@"
    touch "$dir.done"
  ) 9>"$dir.lock"
}

# verify FILE SHA256
verify() {
  local got
  got=$(sha256sum "$1" | cut -d' ' -f1)
  [ "$got" = "$2" ] || die "$1 has checksum $got, expected $2"
}
