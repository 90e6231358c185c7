"""Every check and spelling of what comes from outside, as one namespace: `inputs.as_token`."""

from uiai.inputs.calls import *
from uiai.inputs.chances import *
from uiai.inputs.generators import *
from uiai.inputs.guards import *
from uiai.inputs.plain import *
from uiai.inputs.setup import *
