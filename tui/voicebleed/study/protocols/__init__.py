"""Published protocols. Each lays out runs from the primitives, and has an analysis beside it."""
