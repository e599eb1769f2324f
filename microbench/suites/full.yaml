format: 1
include:
  - { suite: published }
composed: 1200
