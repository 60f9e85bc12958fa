"""What both services share: the feature schema, table reading, model bundles and the serving kit."""

import os

__version__ = "0.1.0"

# Both libraries report usage to their makers unless told otherwise before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["BENTOML_DO_NOT_TRACK"] = "true"
