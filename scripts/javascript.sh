# The parts of scripts/test that check and test JavaScript and TypeScript.

# Puts the tools in package.json first on PATH. A Node that is there already is kept.
use_node_tools() {
    command -v node >/dev/null || install_packages nodejs
    command -v npm >/dev/null || install_packages npm
    [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --loglevel error
    export PATH=$PWD/node_modules/.bin:$PATH
}

# Each folder of source has a tsconfig.json, which extends the one at the root.
lint_javascript() {
    use_node_tools
    eslint --max-warnings 0
    local project
    while read -r project; do
        tsc --noEmit --project "$project"
    done < <(git ls-files --cached --others --exclude-standard '*/tsconfig.json')
}

test_typescript_package() {
    use_node_tools
    npm --prefix bindings/typescript run --silent prepack
    GLASS_BINARIES=$TARGET/debug node --test bindings/typescript/tests/*.test.js
}
