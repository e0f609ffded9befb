// A definition with a CEL rule, and an object that breaks it.

export const DEFINITION = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {low: {type: integer}, high: {type: integer}}
              x-kubernetes-validations: [{rule: self.low <= self.high, message: low is above high}]
`;

export const WIDGET =
  "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec: {low: 2, high: 1}\n";
