"""What an analyst would notice: `rules` word the findings, on top of `searches` and the helpers beside this file."""
