# The old revision kept all of this. Schemas lists what the new one breaks.
apiVersion: example.com/v1
kind: Backup
metadata:
  name: nightly
spec:
  schedule: Daily
  compress: true
