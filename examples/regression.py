"""Explain and predict a number: a penguin's body mass from its bill and flipper."""

from pathlib import Path

import pandas as pd

import reportgen

report = reportgen.profile(
    Path(__file__).with_name("penguins.csv"),
    target="body_mass_g",
    columns=["bill_length_mm", "bill_depth_mm", "flipper_length_mm"],
)
linear = report.models.linear
print(report.target.summary)
print(f"R² {linear.r2:.3f} on {linear.rows} complete rows")
for term in linear.coefficients:
    print(f"{term.term:18} {term.estimate:9.2f} ± {term.std_error:6.2f}   p = {term.p_value:.2g}")
print(*linear.sentences, *(check.sentence for check in linear.checks), sep="\n")

bird = pd.DataFrame({"bill_length_mm": [47.5], "bill_depth_mm": [15.0], "flipper_length_mm": [217]})
print(f"Least squares expects {report.fitted['linear'].predict(bird)[0]:.0f} g. Its nearest neighbours:")
print(report.fitted["knn"].neighbours(bird).head(3))
report.save("regression.html")
