# The hooks use the tools that .ci/install has pinned, so they agree with CI.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: uv run --no-sync ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: uv run --no-sync ruff format --force-exclude
        language: system
        types_or: [python, pyi]
      - id: clang-format
        name: clang-format
        entry: clang-format-19 -i
        language: system
        files: \.(h|cpp)$
