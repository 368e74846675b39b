# The parts of scripts/test that check and test JavaScript and TypeScript.

NODE_PACKAGE=bindings/typescript

# Puts the tools in that package.json first on PATH. A Node that is there already is kept.
use_node_tools() {
    command -v node >/dev/null || install_packages nodejs
    command -v npm >/dev/null || install_packages npm
    [ $NODE_PACKAGE/node_modules/.package-lock.json -nt $NODE_PACKAGE/package-lock.json ] ||
        npm --prefix $NODE_PACKAGE ci --ignore-scripts --loglevel error
    export PATH=$PWD/$NODE_PACKAGE/node_modules/.bin:$PATH
}

# Each folder of source has a tsconfig.json, which extends the package's tsconfig.base.json.
lint_javascript() {
    use_node_tools
    eslint --config $NODE_PACKAGE/eslint.config.js --max-warnings 0
    local project
    while read -r project; do
        tsc --noEmit --project "$project"
    done < <(git ls-files --cached --others --exclude-standard '*/tsconfig.json')
}

test_typescript_package() {
    use_node_tools
    npm --prefix $NODE_PACKAGE run --silent prepack
    GLASS_BINARIES=$TARGET/debug node --test $NODE_PACKAGE/tests/*.test.js
}
