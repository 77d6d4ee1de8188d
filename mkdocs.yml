# Zensical builds the manual from this: see .ci/docs.
site_name: filecontent
site_description: Attach any file to a chat message, and any model reads all of it.

nav:
  - First steps: index.md
  - Guides:
      - messages.md
      - conversations.md
      - evidence.md
      - documents.md
      - exploring.md
      - scans-and-recordings.md
      - batches.md
      - integrations.md
      - deployment.md
      - coming-from-haystack.md
  - Reference:
      - api.md
      - command-line.md
      - files.md
      - providers.md
      - limits-and-errors.md
      - glossary.md
      - performance.md
      - architecture.md

theme:
  font: false # or each page would fetch fonts from another host
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_options:
              warn_missing_types: false
              warn_unknown_params: false # a class's "Args" are those of its __init__
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
