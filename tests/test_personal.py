import pytest
from one_column import read

from reportgen.errors import InputError

LABELS = [f"label {n}" for n in range(2000)]
RARE_NAMES = ["Thandiwe Dlamini", "Oyelaran Adebayo", "Siosaia Fifita", "Aroha Ngata", "Eilidh MacAskill"]
RARE_WORDS = ["Fifita", "Ngata", "MacAskill", "Tuilagi", "Oyelaran", "Quaye"]
NAMES = "people's names"


@pytest.mark.parametrize(
    ("name", "cells", "noun"),
    [
        ("v", ["a@example.com"], "email addresses"),
        ("v", ["web", "shop", "ask b.c@example.org"], "email addresses"),
        ("v", [*LABELS, "label 5, ring 415-555-0132"], "phone numbers"),
        ("v", ["(415) 555-0132", "none", "later"], "phone numbers"),
        ("v", ["415-555-0132", "415.555.0133"], "phone numbers"),
        ("v", ["+44 20 7946 0958", "+33 1 99 00 12 34"], "phone numbers"),
        ("v", ["+14155550132", "+14155550133"], "phone numbers"),
        ("v", ["020 7946 0958", "07700 900123"], "phone numbers"),
        ("Phone No (work)", [4155550132, 4155550133, 4155550134], "phone numbers"),
        ("homephone", ["555-0132", "555-0133"], "phone numbers"),
        ("Telefon", ["415 555 013", "415 555 014", "415 555 015"], "phone numbers"),
        ("v", [4111111111111111, 5555555555554444, 378282246310005], "payment card numbers"),
        ("v", ["cash", "cheque", "voucher", "card 4111 1111 1111 1111"], "payment card numbers"),
        ("card_number", ["************1111", "************4444"], "payment card numbers"),
        ("v", ["078-05-1120", "219-09-9999"], "national id numbers"),
        ("SSN", [78051120, 219099999, 219099998], "national id numbers"),
        ("passport_no", ["X1234567", "Y7654321"], "national id numbers"),
        ("v", ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000"], "bank account numbers"),
        ("account_number", [12345678, 23456789, 34567890], "bank account numbers"),
        ("v", ["192.0.2.1", "198.51.100.7", "2001:db8::1"], "IP addresses"),
        ("v", ["12 High Street", "4500 N Oak Ave, Apt 2"], "street addresses"),
        ("v", ["Hauptstraße 5", "Lindenweg 12a"], "street addresses"),
        ("address_line_1", ["7 The Maltings", "Flat 2 Rose House"], "street addresses"),
        ("DOB", ["1980-01-31", "1975-06-02"], "dates of birth"),
        ("birth_date", [19800131, 19750602], "dates of birth"),
        ("password", ["hunter2!", "letmein"], "passwords or keys"),
        ("username", ["night_owl", "kiwi77"], "user names"),
        ("patient_id", [1234], "people's ids"),
        ("v", ["Maria Garcia", "John Smith", "Wei Chen"], "people's names"),
        ("v", ["Dlamini, Mrs. Thandiwe", "Fifita, Mr. Siosaia"], "people's names"),
        ("v", ["John Smith"], "people's names"),
        ("v", ["Alice", "Bob", "Carol"], "people's names"),
        ("name", RARE_NAMES, "people's names"),
        ("approved_by", ["J. Smith", "T. Dlamini"], "people's names"),
        ("manager", RARE_NAMES, "people's names"),
        ("CustomerName", ["thandiwe"], "people's names"),
        ("last_name", ["Ngata", "Fifita"], "people's names"),
        ("name", ["张伟", "王芳", "欧阳明"], "people's names"),
        ("v", ["8 Mill Route, Springfield, MO 65801"], "street addresses"),
        ("v", ["+48 512 345 678", "512 345 679", "512 345 670"], "phone numbers"),
        *((name, RARE_NAMES, "people's names") for name in ("What is your name?", "Klantnaam", "mothers_name")),
        ("created_by", RARE_NAMES, "people's names"),
        ("last", [name.split()[1] for name in RARE_NAMES], "people's names"),
        ("v", ["Zbyszek Malinowski", "Тарас Шевчуков", "Ilinca Petrescu"], "people's names"),
        ("customer", ["אבי כהן", "דנה לוי"], "people's names"),
        *(
            (name, [4155550132, 4155550133], "phone numbers")
            for name in ("Telefoonnummer", "phone_customer", "전화번호")
        ),
        *((name, ["1980-01-31", "1975-06-02"], "dates of birth") for name in ("D.O.B.", "Geb.-Datum", "fecha_nac")),
        ("v", ["00000000T", "00000001R"], "national id numbers"),
        *((name, RARE_WORDS, NAMES) for name in ("Contact_Last", "OWNER_LN", "agentGiven", "Technician", "Judge 2")),
        *((name, [*RARE_WORDS, "Mwangi", "Lefevre"], NAMES) for name in ("Xq_Last", "sur_xq", "Nom candidat")),
        ("Officer involved", RARE_WORDS[:3], NAMES),
        ("enumerator", [f"{word}{end}".lower() for word in RARE_WORDS for end in "aeo"], NAMES),
        ("担当者の氏名", ["黒羽みどり", "鵜飼つとむ"], NAMES),
        ("v", ["Thabo", "Jeroen", "Sachiko", "Ngata"], NAMES),
        ("v", ["राम कुमार यादव", "सीता देवी शर्मा"], NAMES),
        ("v", ["Maria Garcia (4471)", "1029 - John Smith", "Wei Chen #88"], NAMES),
        ("v", ["Maria Ngata; Aroha Fifita; Tane Quaye", "John Quaye, Aroha Ngata, Tane Fifita"], NAMES),
        ("PayPal", [f"{word}{n}" for word in RARE_WORDS for n in range(3)], "user names"),
        ("v", ["https://www.linkedin.com/in/aroha-ngata/", "paypal.me/sfifita"], "user names"),
        ("license_plate", ["AB12 CDE", "FG34 HIJ"], "number plates"),
        ("姓名", ["张伟", "王芳"], "people's names"),
        *(
            ("v", ["none", secret], "passwords or keys")
            for secret in (
                "mysql://app:s3cr3tpw@db/shop",
                "/reset?token=Zk3PqW9xLm",
                "Bearer a81Kd0sLq92mZx7P",
                "lang=en; sessionid=9f8e7d6c5b",
                "eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.",
                "$2b$12$abcdefghijklmnopqrstuv",
                '{"password": "hunter22"}',
            )
        ),
        ("v", ["q7ZpK2mXw9RtB4nLc8Vd", "Hs3YfJ6uEa1GkT5oNi0W"], "passwords or keys"),
        *((name, ["tulipan7", "gato1234"], "passwords or keys") for name in ("contraseña", "mot_de_passe", "密码")),
        ("v", ["https://example.org/reset/eeaa2f5a0587660a515ab61a97f58023"], "passwords or keys"),
        ("v", ["/home/kiwi/a.txt", "C:\\Users\\moa\\b.txt"], "user names"),
        ("created_by", ["kokonkwo", "sgarcia", "t.ngata", "jlind", "wfbart97", "mdubois"], "user names"),
        ("v", ["48.05343N 2.58037E", "48.15343N 2.68037E"], "exact places"),
        ("PIN", [4821, 9035, 1177], "passwords or keys"),
        ("user", ["kokonkwo", "sgarcia"], "user names"),
        ("patient", ["P8191053", "P7169395"], "people's ids"),
        *((name, [30969, 71386, 36975], "people's ids") for name in ("Personalnummer", "staff_no", "matricule")),
        ("v", ["12 Larch Hill, Leeds", "55 Abbey Fold, York"], "street addresses"),
        ("v", ["51.514407, 0.927293", "51.368825, 0.858076"], "exact places"),
        ("v", ["POINT (-73.529814 40.220551)", "POINT (-73.481039 40.197676)"], "exact places"),
        *((name, ["1980-01-31", "1975-06-02"], "dates of birth") for name in ("BIRTH_DTTM", "födelsedatum")),
    ],
)
def test_personal_data_is_found_even_when_it_repeats(name, cells, noun):
    typing = read(cells * 5, name).typing
    assert typing.personal == noun
    assert typing.type not in ("continuous", "discrete", "nominal", "ordinal", "binary")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("species_name", ["Adelie", "Gentoo", "Chinstrap"]),
        ("car name", ["Ford Torino", "Mazda RX4", "Aston Martin"]),
        ("city", ["Charlotte", "Sofia", "Florence"]),
        ("v", ["San Jose", "Santa Clara", "St Louis", "Port Arthur"]),
        ("school_name", ["John Adams", "Thomas Jefferson"]),
        ("subject_name", ["Mathematics", "Art History", "Biology"]),
        ("name", ["Alabama", "Alaska", "New York", "Ohio", "Texas"]),
        ("name", ["Acme Ltd", "Globex Inc", "Initech Group", "Umbrella Corp", "First Bank"]),
        ("owner", ["yes", "no"]),
        ("customer", ["Small Business", "Home Office", "Corporate"]),
        ("contact", ["cellular", "telephone"]),
        ("phone", ["iPhone 15", "Pixel 8"]),
        ("email", ["opened", "bounced"]),
        ("mobile", [1_200, 56_000, 3_400_000, 7_900_000, 81_000_000]),
        ("phone_sales", [1_200_000, 3_400_000, 5_600_000]),
        ("v", ["北京", "成都", "黄山", "上海"]),
        ("v", ["Sao Paulo", "SAO PAULO", "Lima"]),
        ("v", ["Ann Arbor", "ANN ARBOR", "Flint"]),
        ("v", ["доставка товаров", "возврат товаров", "Piano Lesson", "Violin Lesson"]),
        ("Street", ["Pave", "Grvl"]),
        ("birth_year", [1980, 1975, 1990]),
        ("birth_weight", [3200, 2900, 4100]),
        ("version", ["10.0.19041.1", "120.0.1.44"]),
        ("v", ["1.2.3.4", "1.2.3.5"]),
        ("v", ["icon@2x.png", "logo@3x.png"]),
        ("v", [4_000_000_000_000_000 + 7 * n for n in range(100)]),
        ("v", ["10 to 20", "100-200", "1 year"]),
        ("recipient", ["Wilson Action PAC", "Garcia Victory Fund", "Smith for Congress"]),
        ("customer_name", ["Acme Ltd", "Globex Inc", "Wilson Holdings"]),
        ("cross_street", ["WEST 122 STREET", "34 AVENUE", "5th Avenue", "GARCIA STREET"]),
        ("lot_number", ["415-555-0132", "212-555-0188"]),
        ("Invoice ID", ["277-63-2961", "101-17-6199"]),
        ("user", ["new", "returning", "guest"]),
        ("authorization", ["approved", "declined"]),
        ("staff", [12, 340, 1500, 25000]),
        ("number_of_births", [3_600_000, 3_700_000, 3_900_000]),
        ("v", ["NullPointerException", "ArrayIndexOutOfBoundsException", "getHTTPResponseCode2"]),
        ("v", ["/search?q=shoes&page=2", "https://example.org:8080/a"]),
        ("cookie", ["oatmeal", "shortbread"]),
        ("commit", ["eeaa2f5a0587660a515ab61a97f58023", "0a515ab61a97f58023eeaa2f5a058766"]),
        ("v", ["2020-01-01-report-v2-final", "Model-X12-AB-3-Red-XL"]),
        ("last_status", ["Open", "Closed", "Denied", "Withdrawn", "Certified"]),
        ("first_city", ["Charlotte", "Sofia", "Florence", "Lima", "Oslo"]),
        ("Instructor", ["Excellent", "Good", "Fair", "Poor"]),
        ("Doctor", ["Never", "Rarely", "Sometimes", "Often"]),
        ("nurse", ["RN", "LPN", "CNA"]),
        ("observer", ["Observer A", "Observer B", "Observer C"]),
        ("teacher", ["Permanent", "Substitute", "Trainee", "Vacant"]),
        ("winner", ["Brazil", "Germany", "Italy", "Uruguay", "France", "Spain"]),
        ("name", [f"Klinik Desa (KD) Kampung {word} Baru" for word in RARE_WORDS]),
        ("Twitter", ["Daily", "Weekly", "Never"]),
        ("v", ["https://github.com/pola-rs/polars", "https://github.com/numpy/numpy"]),
        ("tokens", [1200, 56000, 340]),
    ],
)
def test_useful_columns_are_not_hidden(name, cells):
    assert read(cells * 5, name).typing.personal is None


def test_the_commonest_labels_are_judged_apart_from_the_rest():
    common = ["Smith", "Garcia", "Nguyen", "Patel", "Murphy", "Ngata"]
    rare = [f"{word}{one}{two}" for word in RARE_WORDS for one in "aeiou" for two in "klmn"]
    assert read(common * 20 + rare, "v").typing.personal == NAMES
    assert read(common * 20 + rare, "county").typing.personal is None


def test_only_a_numeric_type_lifts_the_protection():
    numbers = [4155550132, 4155550133, 4155550134]
    assert read(numbers, "phone", type={"phone": "nominal"}).typing.personal == "phone numbers"
    assert read(numbers, "phone", type={"phone": "continuous"}).typing.personal is None


def test_an_error_does_not_list_personal_values():
    with pytest.raises(InputError) as refusal:
        read(["a@example.com", "b@example.com"], order={"v": ("x", "y")})
    assert "example.com" not in str(refusal.value)
