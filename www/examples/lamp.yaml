# v2 has colour, so even Strict validation passes. Lamps are stored as v1, which has not.
apiVersion: example.com/v2
kind: Lamp
metadata:
  name: desk
spec:
  colour: amber
