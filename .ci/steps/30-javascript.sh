# Every folder with a tsconfig.json is type-checked, and all of the project's own JavaScript is linted.
npm_tree js
npm_tree panel # the types of the panel's libraries
while IFS= read -r config; do
  echo "tsc $config"
  tsc --project "$config" --noEmit --baseUrl "$cache/panel/node_modules" \
    --typeRoots "$cache/js/node_modules/@types,$cache/panel/node_modules/@types"
done < <(git ls-files '*tsconfig.json')
cp .ci/js/eslint.config.mjs "$cache/js/" # beside the packages that it imports
git ls-files -z '*.js' '*.mjs' ':!companion/panel/web/vendor' | xargs -0 eslint --config "$cache/js/eslint.config.mjs" --max-warnings 0
node --test companion/panel/test/*.test.mjs

echo "the panel's vendor folder is what its script makes"
bash .ci/panel/vendor "$cache/panel/vendor"
diff -rq "$cache/panel/vendor" companion/panel/web/vendor
