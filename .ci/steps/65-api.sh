# The public Go API against that of the last release.
bash .ci/api/check
