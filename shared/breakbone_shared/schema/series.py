"""Every column of a case history, declared once, and the `SeriesRow` model that derives from them."""

import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from breakbone_shared.schema.feature import Feature

DEFAULT_LOCATION = "all"
DEFAULT_DISEASE = "dengue"

# Where a file has several of a feature's aliases, the first listed is read: so the finest place comes first.
# fmt: off
DATE = Feature(
    name="date", kind="date", label="First day of the day, week or month",
    aliases=("start_date", "start", "week_start", "week_start_date", "week_starting", "week_beginning",
             "calendar_start_date", "data_iniSE", "time_period", "period", "period_id", "fecha", "data",
             "tanggal", "tarikh", "ngay", "periodo", "ds", "timestamp", "time", "report_date", "onset_date"))
LOCATION = Feature(
    name="location", kind="text", label="Name or code of the place",
    aliases=("loc", "location_name", "location_id", "place", "organisation_unit", "organisation_unit_name",
             "org_unit", "unique_id", "barangay", "municipality", "municipio", "municipio_de_residencia",
             "municipio_de_notificacao", "municipio_nome", "municipio_geocodigo", "geocode", "city", "cidade",
             "ciudad", "district", "distrito", "daerah", "kabupaten", "county", "adm_2_name", "province",
             "provincia", "provinsi", "department", "departamento", "state", "estado", "negeri", "uf",
             "uf_de_residencia", "uf_de_notificacao", "adm_1_name", "area", "region", "regiao", "country",
             "pais", "adm_0_name"))
CASES = Feature(
    name="cases", kind="number", label="New cases in the period", unit="people", minimum=0, maximum=10**9,
    aliases=("disease_cases", "case_count", "new_cases", "number_of_cases", "no_of_cases", "reported_cases",
             "dengue_cases", "casos", "casos_dengue", "kasus", "kes", "total_cases", "dengue_total", "dengue",
             "dengue_fever", "count", "observation", "value", "y"))
DISEASE = Feature(
    name="disease", kind="text", label=f"The disease, if not {DEFAULT_DISEASE}",
    aliases=("doenca", "agravo", "enfermedad", "penyakit"))
CUMULATIVE_CASES = Feature(
    name="cumulative_cases", kind="number", label="Running total, in place of cases", unit="people",
    minimum=0, maximum=10**10, aliases=("cumulative", "cum_cases", "casos_acumulados"))
POPULATION = Feature(
    name="population", kind="number", label="Inhabitants", unit="people", minimum=0, maximum=10**10,
    aliases=("pop", "populacao", "poblacion", "penduduk"))
LATITUDE = Feature(
    name="latitude", kind="number", label="Degrees north", unit="degrees", minimum=-90, maximum=90,
    aliases=("lat",))
LONGITUDE = Feature(
    name="longitude", kind="number", label="Degrees east", unit="degrees", minimum=-180, maximum=180,
    aliases=("lon", "lng", "long"))
WEATHER = (
    Feature(name="temperature", kind="number", label="Mean temperature",
            aliases=("temperature_mean", "temp", "tempmed", "temperatura")),
    Feature(name="rainfall", kind="number", label="Rain",
            aliases=("precipitation", "precip", "chuva", "lluvia")),
    Feature(name="humidity", kind="number", label="Relative humidity",
            aliases=("mean_relative_humidity", "umidmed", "umidade", "humedad")),
)

# Other ways in which files give the period.
CALENDAR_FEATURES = (
    Feature(name="end_date", kind="date", label="Last day of the period",
            aliases=("end", "week_end", "week_ending", "week_end_date", "week_ending_date")),
    Feature(name="year", kind="text", label="Year",
            aliases=("epi_year", "iso_year", "mmwr_year", "ano", "anio", "annee", "tahun")),
    Feature(name="week", kind="text", label="Week number",
            aliases=("epi_week", "epidemiological_week", "epidemiology_wk", "epi_wk", "iso_week", "mmwr_week",
                     "morbidity_week", "year_week", "week_no", "week_of_year", "wk", "semana",
                     "semana_epidemiologica", "semaine", "minggu")),
    Feature(name="month", kind="text", label="Month", aliases=("year_month", "mes", "mois", "bulan")),
    Feature(name="day", kind="text", label="Day of the month", aliases=("dia",)),
)
# fmt: on

SERIES_FEATURES = (
    DATE,
    LOCATION,
    CASES,
    DISEASE,
    CUMULATIVE_CASES,
    POPULATION,
    LATITUDE,
    LONGITUDE,
    *WEATHER,
)


def _field(feature: Feature) -> Any:
    if feature.kind == "date":
        return datetime.date, Field(description=feature.label)
    kind = str if feature.kind == "text" else float
    return kind | None, Field(None, description=feature.label, ge=feature.minimum, le=feature.maximum)


SeriesRow: type[BaseModel] = create_model(
    "SeriesRow",
    __doc__="One location in one period. A null count is a gap, not zero. Other numeric keys are covariates.",
    __config__=ConfigDict(extra="allow"),
    **{feature.name: _field(feature) for feature in SERIES_FEATURES},
)
