site_name: lakediff
site_description: Compare two datasets down to the cell
site_url: !ENV [LAKEDIFF_SITE_URL, null]
site_dir: .build/site

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [scripts/site_hook.py]
plugins: [search]
extra_css: [site.css]

# The site asks no other host for anything. So it has no web font, and no repo_url, for which the theme would call GitHub.
extra:
  source_url: !ENV [LAKEDIFF_SOURCE_URL, "https://github.com/lakediff/lakediff/blob/main"]

theme:
  name: material
  font: false
  icon:
    logo: material/table-search
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight, search.suggest]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
      toggle: {icon: material/weather-night, name: Use dark colours}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
      toggle: {icon: material/weather-sunny, name: Use light colours}

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - sane_lists
  - tables
  - toc:
      permalink: true
      # These are the anchors that GitHub makes, so one link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Overview: index.md
  - install.md
  - Guides:
      - review.md
      - sign-off.md
      - incident.md
      - ci.md
      - testing.md
      - dbt.md
      - recipes.md
      - switching.md
  - Reference:
      - Running lakediff:
          - command-line.md
          - configuration.md
      - What it reads:
          - sources.md
          - parquet.md
          - text-files.md
          - workbooks.md
          - delta.md
          - iceberg.md
          - queries.md
          - databases.md
          - storage.md
      - How it compares:
          - comparison.md
          - pairing.md
          - computed-columns.md
      - What it writes:
          - reports.md
          - findings.md
          - repair.md
          - sql-program.md
      - More than one comparison:
          - many-tables.md
          - history.md
          - migrations.md
      - Large data:
          - performance.md
          - preview.md
          - spark.md
      - Building on it:
          - python.md
          - library.md
          - compatibility.md
          - architecture.md
