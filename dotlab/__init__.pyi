from .analysis.analyze import Results as Results
from .analysis.analyze import analyze as analyze
from .analysis.calls import fit as fit
from .analysis.calls import load_study as load_study
from .analysis.fitting import Fits as Fits
from .analysis.measure import measure as measure
from .analysis.paradigms.paradigm import Question as Question
from .analysis.planning import plan as plan
from .analysis.study.importing import import_files as import_files
from .analysis.study.study import Study as Study
from .commands import main as main
from .errors import InputError as InputError
from .experiments.config import Config as Config
from .experiments.config import load_config as load_config
from .experiments.session.simulate import simulate as simulate
from .models.choice.binomial import BINOMIAL as BINOMIAL
from .models.choice.binomial import beta_from_sigma as beta_from_sigma
from .models.choice.binomial import sigma_from_beta as sigma_from_beta
from .models.choice.fitting import Choices as Choices
from .models.choice.fitting import fit_likelihood as fit_likelihood
from .models.choice.gaussian import GAUSSIAN as GAUSSIAN
from .models.estimation.power_law import PowerLaw as PowerLaw
from .models.estimation.power_law import fit_power_law as fit_power_law
from .models.geometry.window.search import count_curve as count_curve
from .models.geometry.window.search import group_dots as group_dots
from .stimuli.sets import generate as generate

__version__: str
