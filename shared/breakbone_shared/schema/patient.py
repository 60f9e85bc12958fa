"""Every patient feature, declared once, and the `Patient` model that derives from them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, create_model

from breakbone_shared.schema.feature import Feature

GROUPS = {
    "patient": "Patient",
    "danger": "Danger and warning signs",
    "risk": "Risk factors",
    "symptoms": "Symptoms and findings",
    "blood": "Blood count",
    "request": "Request",
}
MAX_ID_LENGTH = 200


def _flag(name: str, group: str, label: str, question: str, *aliases: str, **more: Any) -> Feature:
    return Feature(
        name=name, kind="flag", group=group, label=label, question=question, aliases=aliases, **more
    )


# fmt: off
# The inputs of Bhuiyan et al. 2025, in the paper's order; its column names are among the aliases.
PAPER_FEATURES = (
    Feature(name="age", kind="number", group="patient", label="Age", question="How old is the patient?",
            unit="years", unit_hint="6 months is 0.5", minimum=0, maximum=120, aliases=("age_years",)),
    Feature(name="sex", kind="choice", group="patient", label="Sex", question="What is the patient's sex?",
            choices=("female", "male"), aliases=("gender",),
            spellings=(("f", "female"), ("m", "male"), ("0", "female"), ("1", "male"))),
    _flag("headache", "symptoms", "Headache", "Is there a headache?", snomed=("25064002",)),
    _flag("retro_ocular_pain", "symptoms", "Pain behind the eyes", "Is there pain behind the eyes?",
          "Retro-ocular pain", "retro_orbital_pain", snomed=("41652007",)),
    _flag("muscle_joint_pain", "symptoms", "Muscle or joint pain", "Do the muscles or joints ache?",
          "Muscle or muscle joint pain", snomed=("68962001", "57676002")),
    _flag("nausea", "symptoms", "Nausea", "Is there nausea?", snomed=("422587007",)),
    _flag("rash", "symptoms", "Rash", "Is there a rash?", snomed=("271807003",)),
    _flag("gum_bleeding", "danger", "Gum bleeding", "Are the gums bleeding?",
          "bleeding_gums", snomed=("86276007",), implies="mucosal_bleeding"),
    _flag("ankle_wrist_pain", "symptoms", "Ankle or wrist pain", "Is there pain in an ankle or a wrist?",
          "Pain in ankle or wrist", snomed=("247373008", "56608008")),
    _flag("fast_heart_rate", "risk", "Fast heart rate",
          "Is the pulse fast for the patient's age (over 100 a minute in an adult)?",
          "tachycardia", snomed=("3424008",)),
    _flag("bloody_cough", "danger", "Coughing blood", "Is the patient coughing up blood?",
          "haemoptysis", "hemoptysis", snomed=("66857006",)),
    _flag("less_urination", "danger", "Less urine", "Is the patient passing less urine than usual?",
          "oliguria", snomed=("83128009",)),
    _flag("itchy", "symptoms", "Itching", "Does the skin itch?", "itch", "pruritus", snomed=("418290006",)),
    _flag("neck_chest_pain", "risk", "Neck or chest pain", "Is there pain in the lower neck or the chest?",
          "Lower neck pain or upper chest pain", snomed=("81680005", "29857009")),
    _flag("nose_bleeding", "danger", "Nosebleed", "Has the nose been bleeding?",
          "epistaxis", snomed=("249366005",), implies="mucosal_bleeding"),
    _flag("shortness_of_breath", "danger", "Shortness of breath", "Does the patient feel short of breath?",
          "Shortness of breath—asphyxia", "dyspnoea", "dyspnea", snomed=("267036007",)),
    _flag("sensory_change", "risk", "Numbness or tingling", "Is there numbness or tingling?",
          snomed=("91019004",)),
    _flag("black_vomiting", "danger", "Black or bloody vomit", "Has any vomit been black or bloody?",
          "haematemesis", "hematemesis", snomed=("8765009",)),
    _flag("jaundice", "danger", "Jaundice", "Are the eyes or the skin yellow?", snomed=("18165001",)),
    _flag("recent_travel", "symptoms", "Recent travel", "Has the patient travelled in the past few days?",
          "Traveled in past few days", "Travelled in past few days"),
    _flag("swollen_eyelid", "symptoms", "Swollen eyelid", "Is an eyelid swollen?", snomed=("89091004",)),
    _flag("muscle_stiffness", "symptoms", "Muscle stiffness", "Are the muscles stiff?", snomed=("16046003",)),
)

BEDSIDE_FEATURES = (
    _flag("fever", "patient", "Fever", "Is there a fever now, or was there one in the last 7 days?",
          snomed=("386661006",)),
    Feature(name="illness_day", kind="integer", group="patient", label="Day of illness",
            question="Which day of the illness is it, counting the day it began as day 1?",
            unit="days", unit_hint="the day of onset is 1", minimum=1, maximum=90),
    Feature(name="temperature_c", kind="number", group="patient", label="Temperature",
            question="What is the temperature?", unit="°C", unit_hint="Celsius: 102 °F is 38.9",
            minimum=25, maximum=45, aliases=("temperature", "temp", "temp_c")),
    _flag("vomiting", "symptoms", "Vomiting", "Has the patient vomited?", snomed=("422400008",)),
    _flag("diarrhoea", "symptoms", "Diarrhoea", "Is there diarrhoea?", "diarrhea"),
    _flag("cough", "symptoms", "Cough", "Is there a cough?"),
    _flag("sore_throat", "symptoms", "Sore throat", "Is the throat sore?"),
    _flag("runny_nose", "symptoms", "Runny nose", "Is the nose running?"),
    _flag("red_eyes", "symptoms", "Red eyes", "Are the eyes red?"),
    _flag("flushed_skin", "symptoms", "Flushed skin", "Is the skin flushed?"),
    _flag("skin_bleeding", "risk", "Skin bleeding",
          "Is there bleeding into the skin (petechiae or unexplained bruises)?", "petechiae"),
    _flag("dengue_contact", "symptoms", "Dengue nearby",
          "Has anyone in the household or neighbourhood had dengue lately?"),
)

DANGER_AND_RISK_FEATURES = (
    _flag("abdominal_pain", "danger", "Abdominal pain", "Is the abdomen painful or tender?",
          snomed=("21522001",)),
    _flag("persistent_vomiting", "danger", "Persistent vomiting",
          "Has the patient vomited 3 times in an hour, or 4 times in six hours?", implies="vomiting"),
    _flag("fluid_accumulation", "danger", "Fluid accumulation",
          "Are there signs of fluid in the chest or abdomen (pleural effusion, ascites)?"),
    _flag("mucosal_bleeding", "danger", "Mucosal bleeding",
          "Is any mucous membrane bleeding (gums, nose, eyes, vagina or urinary tract)?"),
    _flag("lethargy", "danger", "Lethargy or restlessness", "Is the patient lethargic or restless?",
          snomed=("214264003",)),
    _flag("liver_enlargement", "danger", "Enlarged liver", "Is the liver enlarged?",
          "hepatomegaly", snomed=("80515008",)),
    _flag("haematocrit_rising", "blood", "Rising haematocrit",
          "Has the haematocrit risen between blood counts?", "hematocrit_rising"),
    _flag("shock_signs", "danger", "Signs of shock",
          "Is there a weak pulse, cold limbs, capillary refill over 2 seconds, or a pulse pressure of "
          "20 mmHg or less?", "shock"),
    _flag("impaired_consciousness", "danger", "Impaired consciousness",
          "Is the patient confused, hard to wake or unconscious?"),
    _flag("convulsions", "danger", "Convulsions", "Has the patient had a convulsion in this illness?",
          "seizures"),
    _flag("severe_bleeding", "danger", "Severe bleeding",
          "Are there black stools, heavy vaginal bleeding, or bleeding that does not stop?"),
    _flag("respiratory_distress", "danger", "Respiratory distress", "Is breathing laboured or fast at rest?"),
    _flag("unable_to_drink", "danger", "Unable to drink", "Is the patient unable to drink or breastfeed?"),
    _flag("pregnant", "risk", "Pregnancy", "Is the patient pregnant?"),
    _flag("comorbidity", "risk", "Chronic illness",
          "Does the patient have diabetes, obesity, or kidney, liver, heart or blood disease, or take "
          "anticoagulants?", "comorbidities"),
    _flag("social_risk", "risk", "Alone or far from care", "Does the patient live alone or far from care?"),
)

BLOOD_COUNT_FEATURES = (
    Feature(name="wbc", kind="number", group="blood", label="White cell count",
            question="What is the white cell count?", unit="10^9/L", unit_hint="4500 per µL is 4.5",
            minimum=0, maximum=200, aliases=("wbc_count", "white_blood_cells", "leukocytes")),
    Feature(name="platelets", kind="number", group="blood", label="Platelet count",
            question="What is the platelet count?", unit="10^9/L", unit_hint="95000 per µL is 95",
            minimum=0, maximum=2000, aliases=("platelet", "plt")),
    Feature(name="haematocrit", kind="number", group="blood", label="Haematocrit",
            question="What is the haematocrit?", unit="%", unit_hint="percent: a fraction of 0.42 is 42",
            minimum=5, maximum=80, aliases=("hematocrit", "hct", "pcv")),
    Feature(name="lymphocyte_percent", kind="number", group="blood", label="Lymphocyte percentage",
            question="What percentage of the white cells are lymphocytes?", unit="%", minimum=0, maximum=100),
)

PATIENT_ID = Feature(name="id", kind="text", group="request", label="Patient ID", aliases=("patient_id",),
                     question="Your own reference, repeated in the reply.")
PRETEST_PROBABILITY = Feature(
    name="pretest_probability", kind="number", group="request", label="Pretest probability",
    question="What share of the febrile patients you now see have dengue?",
    unit_hint="a fraction: 30% is 0.3", minimum=0.0001, maximum=0.9999,
)
# fmt: on

FINDINGS = (*PAPER_FEATURES, *BEDSIDE_FEATURES, *DANGER_AND_RISK_FEATURES, *BLOOD_COUNT_FEATURES)
PATIENT_FEATURES = (PATIENT_ID, *FINDINGS, PRETEST_PROBABILITY)
BY_NAME = {feature.name: feature for feature in PATIENT_FEATURES}
DENGUE_SNOMED = "38362002"


def _refuse_flag(value: object) -> object:
    """Pydantic would read `"platelets": false` as a count of 0."""
    if isinstance(value, bool):
        raise ValueError("not a number")
    return value


def _value_type(feature: Feature) -> Any:
    if feature.kind == "flag":
        return bool
    if feature.kind == "choice":
        return Literal[feature.choices]
    if feature.kind == "text":
        digits = Annotated[StrictInt, Field(gt=-(2**63), lt=2**63)]
        return Annotated[str, Field(max_length=MAX_ID_LENGTH)] | digits
    number = int if feature.kind == "integer" else float
    return Annotated[number, Field(ge=feature.minimum, le=feature.maximum), BeforeValidator(_refuse_flag)]


def _field(feature: Feature) -> tuple[Any, Any]:
    description = f"{feature.question} In {feature.unit}." if feature.unit else feature.question
    return _value_type(feature) | None, Field(None, title=feature.label, description=description)


_FIELDS: dict[str, Any] = {feature.name: _field(feature) for feature in PATIENT_FEATURES}
Patient: type[BaseModel] = create_model(
    "Patient",
    __doc__="What is known of one patient. A field that is omitted or null is unknown, not absent.",
    __config__=ConfigDict(extra="forbid", allow_inf_nan=False),
    **_FIELDS,
)
