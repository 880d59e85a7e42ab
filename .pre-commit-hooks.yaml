- id: w4fc-fmt
  name: w4fc fmt
  description: Lay each spec out in the one style.
  entry: w4fc fmt
  language: python
  files: '(?i)\.w4f$'
  require_serial: true
- id: w4fc-check
  name: w4fc check
  description: Report every error and warning of each spec.
  entry: w4fc check
  language: python
  files: '(?i)\.w4f$'
  require_serial: true
- id: w4fc-test
  name: w4fc test
  description: Compare all saved pages with their results, when a spec or a saved page changes.
  entry: w4fc test .
  language: python
  files: '(?i)\.w4f$|\.pages/'
  pass_filenames: false
