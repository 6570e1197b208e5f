# Sourced by `start` and `test`. `install EXTRAS` makes .venv if need be, and brings it up to date.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
case $(uname -s) in
  MINGW* | MSYS* | CYGWIN*) programs=$venv/Scripts ;;
  *) programs=$venv/bin ;;
esac

is_intel_mac() { [ "$(uname -sm)" = "Darwin x86_64" ]; }

find_python() {
  local wanted="3.11 or later" last=99
  if is_intel_mac; then wanted="3.11 to 3.13 on a Mac with an Intel processor" last=13; fi # Numba has no later wheel.
  for candidate in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python py; do
    if "$candidate" -c "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, $last))" 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  echo "evaldial needs Python $wanted. Install it, or set PYTHON to it." >&2
  return 1
}

install() {
  local stamp=$venv/installed-$1 wanted python
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)$root
  if [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then return; fi
  if ! "$programs/python" -m pip --version >/dev/null 2>&1; then
    python=$(find_python)
    "$python" -m venv "$venv"
  fi
  echo "Installing into .venv. This takes a minute or two, once." >&2
  # The paths are relative, since Python on Windows does not read those of its shell.
  (cd "$root" && "$programs/python" -m pip install --quiet --constraint constraints.txt --editable ".[$1]" >&2)
  echo "$wanted" >"$stamp"
}
