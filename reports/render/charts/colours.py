"""The colours of every chart. Each has one meaning."""

# Okabe and Ito's blue and orange, which stay apart under the common kinds of colour blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREY = "#777777"
COLOURS = (BLUE, "#D55E00", "#009E73", "#CC79A7", ORANGE, "#56B4E9")
MARKERS = "osD^vP"
