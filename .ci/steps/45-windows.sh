# The tests, built for Windows and run under Wine.
apt_for wine wine wine64
apt_for x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
export WINEPREFIX=$cache/wine WINEDEBUG=-all LANG=C.UTF-8
trap 'wineserver --kill || true' EXIT # only that of this prefix

# Debian's Wine 8 lacks two things that Go uses. One is the source of random bytes.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$library" ]; then
  wine wineboot --init
  x86_64-w64-mingw32-gcc -shared -o "$library" .ci/wine/random.c -ladvapi32
fi
# The other is the newer call for deleting a file. Go has a switch for the older one.
original=$(go env GOROOT)/src/internal/syscall/windows/at_windows.go
sed -E 's/^(var TestDeleteatFallback) bool/\1 = true/' "$original" >"$cache/wine-delete.go.txt"
echo "{\"Replace\": {\"$original\": \"$cache/wine-delete.go.txt\"}}" >"$cache/wine-overlay.json"

GOOS=windows go test -short -skip "$long_tests" -vet=off -timeout 15m -overlay "$cache/wine-overlay.json" -exec wine ./...
