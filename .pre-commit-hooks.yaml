- id: a2a-card
  name: check A2A agent cards
  description: Judges each agent card against the A2A specification, and sends no request.
  entry: a2a-interop check
  language: python
  files: '(?i)(agent[-_.]?card|(^|/)\.well-known/agent)\.json$'
  # One run takes all the files, since each run writes the same report.
  require_serial: true
