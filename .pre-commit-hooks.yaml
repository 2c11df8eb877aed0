# Both always run: a deleted source matches no file pattern, and yet changes the output.
- id: kubeplain-check
  name: kubeplain check
  description: Render the sources, validate the objects, and compare them with the committed output.
  entry: kubeplain check
  language: golang
  pass_filenames: false
  always_run: true
- id: kubeplain-update
  name: kubeplain check --update
  description: The same, but first rewrite the committed output.
  entry: kubeplain check --update
  language: golang
  pass_filenames: false
  always_run: true
