# Records a new minor release of Kubernetes once it is out, and opens a pull request.
# In the repository's settings, allow GitHub Actions to create pull requests.
name: Record

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency:
  group: record

jobs:
  record:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v7
      - id: next
        name: Look for the release after our newest
        run: |
          ours=$(tail -n 1 xtask/releases.txt | cut -d . -f 2)
          stable=$(curl --fail --silent --show-error --location https://dl.k8s.io/release/stable.txt | cut -d . -f 2)
          next="1.$((ours + 1))"
          if [ "$stable" -gt "$ours" ] && [ -z "$(git ls-remote --heads origin "record-$next")" ]; then
            echo "version=$next" >> "$GITHUB_OUTPUT"
          fi
      - if: steps.next.outputs.version
        name: Record it, and compare the engine with it
        env:
          VERSION: ${{ steps.next.outputs.version }}
        run: |
          rustup update stable && rustup default stable
          sudo apt-get update && sudo apt-get install --yes etcd-server
          cargo xtask record "$VERSION"
          {
            echo "Recorded from the official binary. Before merging, work through the list in docs/releases.md."
            echo '```'
            cargo xtask differential "$VERSION" || echo "The differential run failed."
            echo '```'
          } | head -c 60000 > "$RUNNER_TEMP/body.md"
          git switch --create "record-$VERSION"
          git add crates/releases/data xtask/releases.txt
          git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit --message "Record Kubernetes $VERSION"
          git push origin "record-$VERSION"
          gh pr create --title "Record Kubernetes $VERSION" --body-file "$RUNNER_TEMP/body.md"
