"""The Python calls that read and fit a study without writing anything."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from dotlab.analysis.cache import Cache
from dotlab.analysis.fitting import Fits, fit_study
from dotlab.analysis.study import loading
from dotlab.analysis.study.study import Study
from dotlab.experiments.config import Config, load_config
from dotlab.stimuli.elements import Array

type Trials = Sequence[Path | str] | Path | str | pd.DataFrame
type Dots = pd.DataFrame | Mapping[str, Array]


def load_study(trials: Trials, config: Config | None = None, dots: Dots | None = None) -> Study:
    """Sessions, folders or tables, or a bare table as a DataFrame with its `dots`, under the config's exclusions."""
    return loading.load_study(trials, (config or _config_for(trials)).analysis, dots)


def fit(trials: Study | Trials, config: Config | None = None, dots: Dots | None = None) -> Fits:
    """Every estimate, finding and contrast of a study, or of whatever `load_study` takes."""
    study = trials if isinstance(trials, Study) else load_study(trials, config := config or _config_for(trials), dots)
    return fit_study(study, (config or load_config()).analysis, Cache())


def _config_for(trials: Trials) -> Config:
    if isinstance(trials, pd.DataFrame):
        return load_config()
    return load_config(near=[Path(path) for path in ([trials] if isinstance(trials, Path | str) else trials)])
