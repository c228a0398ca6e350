# Every folder with a tsconfig.json is type-checked, and all JavaScript is linted.
npm_tree js
while IFS= read -r config; do
  echo "tsc $config"
  tsc --project "$config" --noEmit --typeRoots "$cache/js/node_modules/@types"
done < <(git ls-files '*tsconfig.json')
cp .ci/js/eslint.config.mjs "$cache/js/" # beside the packages that it imports
git ls-files -z '*.js' '*.mjs' | xargs -0 eslint --config "$cache/js/eslint.config.mjs" --max-warnings 0
