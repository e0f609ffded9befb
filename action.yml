name: kubecompat
description: Say which Kubernetes objects an API server would refuse, and which fields it would drop
branding:
  icon: check-circle
  color: blue

inputs:
  args:
    description: The command and its arguments. They are split at white space, and no shell reads them.
    default: check --output github .

runs:
  using: composite
  steps:
    - name: Install kubecompat
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        VERSION: ${{ github.action_ref }}
      # A branch or a commit has no archive, and is built.
      run: |
        case "$RUNNER_OS $RUNNER_ARCH" in
          "Linux X64") target=x86_64-unknown-linux-musl ;;
          "Linux ARM64") target=aarch64-unknown-linux-musl ;;
          "macOS X64") target=x86_64-apple-darwin ;;
          "macOS ARM64") target=aarch64-apple-darwin ;;
          *) target=x86_64-pc-windows-msvc ;;
        esac
        root="$RUNNER_TEMP/kubecompat"
        mkdir -p "$root/bin"
        if [[ "$VERSION" =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]]; then
          gh release download "$VERSION" --repo "$REPOSITORY" --pattern "kubecompat-$target.tar.gz" --output - |
            (cd "$root/bin" && tar -xzf -)
        else
          cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
        fi
        echo "$root/bin" >> "$GITHUB_PATH"
    - name: Run kubecompat
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
      run: |
        read -r -d '' -a words <<< "$ARGS" || true
        kubecompat "${words[@]}"
