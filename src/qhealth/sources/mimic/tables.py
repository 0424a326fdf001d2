"""MIMIC-IV's tables: the columns that the SQL reads, and the type of any column."""

from dataclasses import dataclass

_TYPES = {
    "INTEGER": """subject_id hadm_id stay_id itemid caregiver_id specimen_id labevent_id microevent_id
        micro_specimen_id transfer_id pharmacy_id orderid linkorderid seq_num poe_seq emar_seq test_seq isolate_num
        spec_itemid test_itemid org_itemid ab_itemid icd_version anchor_age anchor_year hospital_expire_flag warning
        isopenbag continueinnextdept""",
    "DOUBLE PRECISION": """valuenum amount rate patientweight totalamount originalamount originalrate los
        ref_range_lower ref_range_upper lownormalvalue highnormalvalue dilution_value drg_severity drg_mortality
        doses_per_24_hrs basal_rate duration expiration_value outputevents.value procedureevents.value""",
    "TIMESTAMP": """admittime dischtime deathtime edregtime edouttime intime outtime charttime storetime starttime
        endtime stoptime ordertime transfertime scheduletime entertime verifiedtime expirationdate storedate
        datetimeevents.value microbiologyevents.chartdate""",
    "DATE": "chartdate dod",
}
_TYPE_OF = {column: sql_type for sql_type, columns in _TYPES.items() for column in columns.split()}


@dataclass(frozen=True)
class Table:
    """`module` is PhysioNet's folder: hosp or icu."""

    module: str
    name: str

    @property
    def schema(self) -> str:
        return f"mimiciv_{self.module}"

    def type_of(self, column: str) -> str:
        return _TYPE_OF.get(f"{self.name}.{column}") or _TYPE_OF.get(column, "TEXT")

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"


MODULES = ("hosp", "icu")

COLUMNS_READ = {
    Table(module, name): tuple(columns.split())
    for module, name, columns in [
        ("hosp", "patients", "subject_id gender anchor_age anchor_year"),
        (
            "hosp",
            "admissions",
            "subject_id hadm_id admittime dischtime deathtime admission_type admission_location race"
            " hospital_expire_flag",
        ),
        ("hosp", "services", "hadm_id transfertime curr_service"),
        ("hosp", "diagnoses_icd", "hadm_id icd_code icd_version"),
        ("hosp", "omr", "subject_id chartdate result_name result_value"),
        ("hosp", "poe", "poe_id hadm_id ordertime order_subtype"),
        ("hosp", "poe_detail", "poe_id field_name field_value"),
        ("hosp", "d_labitems", "itemid label"),
        ("hosp", "labevents", "subject_id specimen_id itemid charttime storetime value valuenum"),
        ("icu", "icustays", "subject_id hadm_id stay_id first_careunit intime outtime"),
        ("icu", "chartevents", "stay_id charttime storetime itemid value valuenum"),
        (
            "icu",
            "inputevents",
            "stay_id starttime endtime storetime itemid amount amountuom rate rateuom ordercategoryname patientweight",
        ),
        ("icu", "outputevents", "stay_id charttime storetime itemid value"),
        ("icu", "procedureevents", "stay_id starttime endtime storetime itemid"),
    ]
}
